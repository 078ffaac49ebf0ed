"""From token states to a sentence vector."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from bitextile.errors import InputError
from bitextile.models.hub import settings_in


class Head:
    """The pooling and dense layer that a sentence-transformers checkpoint declares."""

    def __init__(self, folder: Path) -> None:
        self.first_token = False
        self.dense: tuple[Tensor, Tensor] | None = None
        for module in settings_in(folder / "modules.json") or ():
            kind, place = module["type"].rpartition(".")[2], folder / module["path"]
            settings = settings_in(place / "config.json")
            if kind == "Pooling" and _pools(settings, "cls", "cls_token"):
                self.first_token = True
            elif kind == "Pooling" and _pools(settings, "mean", "mean_tokens"):
                self.first_token = False
            elif kind == "Dense" and settings["activation_function"].endswith("Tanh"):
                tensors = load_file(place / "model.safetensors")
                self.dense = tensors["linear.weight"].double().T, tensors["linear.bias"].double()
            elif kind not in ("Transformer", "Normalize"):
                raise InputError(
                    f"{place} is a kind of {kind} module that cannot be run. Name an encoder that "
                    "pools by first token or by mean, with at most a tanh layer after it."
                )

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        # In float64, the size of the batch cannot reach the bits that are kept.
        pooled = states.cpu().double()
        if not self.first_token:
            pooled = torch.stack([tokens.mean(0) for tokens in pooled.split(lengths)])
        if self.dense:
            pooled = torch.tanh(pooled @ self.dense[0] + self.dense[1])
        return torch.nn.functional.normalize(pooled)


def _pools(settings: dict[str, object], mode: str, flag: str) -> bool:
    return settings.get("pooling_mode") == mode or bool(settings.get(f"pooling_mode_{flag}"))
