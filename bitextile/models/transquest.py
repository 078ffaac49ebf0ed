"""TransQuest's two architectures (Ranasinghe et al. 2020), on any encoder that transformers loads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor

from bitextile.errors import InputError

Pair = tuple[str, str]

_BATCH = 32
_WINDOW = 512


class TransQuest(torch.nn.Module):
    """Mono reads both sides joined. Siamese pools each side, and rates by their cosine."""

    def __init__(self, folder: Path, *, siamese: bool) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        kind: Any = (
            transformers.AutoModel if siamese else transformers.AutoModelForSequenceClassification
        )
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = kind.from_pretrained(folder, num_labels=1, use_safetensors=True).to(
            self.device
        )
        self.network.config.siamese = siamese
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)

    @classmethod
    def open(cls, folder: Path) -> "TransQuest":
        """Load a trained estimator."""
        config = transformers.AutoConfig.from_pretrained(folder)
        siamese = getattr(config, "siamese", False)
        has_head = any(
            name.endswith("ForSequenceClassification") for name in config.architectures or ()
        )
        if not siamese and not (has_head and config.num_labels == 1):
            raise InputError(
                f"{folder} is no regression model, so it cannot estimate quality.\n"
                "Name one with a single output, or train one with: bitextile train-qe"
            )
        return cls(folder, siamese=siamese)

    def start_from(self, ratings: Sequence[float]) -> None:
        """Make a Siamese model's cosines of 0 and 1 mean the worst and the best of some ratings."""
        self.network.config.rating_range = [min(ratings), max(ratings)]

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        sources, targets = map(list, zip(*pairs, strict=True))
        if self.network.config.siamese:
            source, target = self._pooled(sources), self._pooled(targets)
            worst, best = self.network.config.rating_range
            return worst + (best - worst) * torch.cosine_similarity(source, target)
        return self.network(**self._tokens(sources, targets)).logits[:, 0]

    def target_states(self, pairs: Sequence[Pair]) -> Tensor:
        """The pooled encoding of each translation without its source."""
        return self._pooled([target for _, target in pairs])

    @torch.inference_mode()
    def estimate(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        self.eval()
        order = sorted(range(len(pairs)), key=lambda row: sum(map(len, pairs[row])))
        ratings = np.empty(len(pairs), np.float32)
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            ratings[rows] = self([pairs[row] for row in rows]).float().cpu().numpy()
        return ratings

    def _tokens(self, *sides: list[str]) -> Any:
        limit = min(self.tokenizer.model_max_length, _WINDOW)
        options = {"padding": True, "truncation": True, "max_length": limit, "return_tensors": "pt"}
        return self.tokenizer(*sides, **options).to(self.device)

    def _pooled(self, texts: list[str]) -> Tensor:
        tokens = self._tokens(texts)
        mask = tokens["attention_mask"][:, :, None]
        return (self.network.base_model(**tokens).last_hidden_state * mask).sum(1) / mask.sum(1)
