"""What only a model's insides tell of its translations. This needs torch, and is slower."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from bitextile.models.translate import conversion
from bitextile.models.translate.decoding import Decoding
from bitextile.models.translate.runtime import Runtime
from bitextile.progress import progress

_BATCH = 16


class Insides:
    """A translator as transformers runs it."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, folder = runtime, runtime.checkpoint.folder
        with conversion.quiet():
            self.model = AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        first: Any = self.tokenizer.convert_ids_to_tokens(self.model.config.decoder_start_token_id)
        self.start: list[str] = [first, *runtime.tokens.prefix]

    def pieces(self, word: str, side: int, *, starts: bool) -> list[str]:
        """The tokens of a word in the source (0) or the target, which `starts` after a space or not."""
        ids = self.tokenizer(**{("text", "text_target")[side]: word}, add_special_tokens=False)[
            "input_ids"
        ]
        tokens = self.tokenizer.convert_ids_to_tokens(ids)
        return tokens if starts or tokens[:1] != ["▁"] else tokens[1:]

    def padded(self, rows: Sequence[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Some rows' ids, and 1 for each that is not padding."""
        ids = [
            torch.tensor(self.tokenizer.convert_tokens_to_ids(row), device=self.model.device)
            for row in rows
        ]
        present = pad_sequence([torch.ones_like(own) for own in ids], True)
        return pad_sequence(ids, True, self.model.config.pad_token_id), present


@torch.no_grad()
def introspect(runtime: Runtime, texts: Sequence[str]) -> pl.DataFrame:
    """Means over the tokens of each text's best translation.

    `entropy` is that of the model's distribution. `gradient` is the root of the expected squared
    norm of the output layer's gradient, if the true token were drawn from that distribution.
    """
    insides, sources, found = Insides(runtime), runtime.tokens.split(texts), []
    best = [[*insides.start, *beam[0].tokens] for beam in runtime.translate(texts, Decoding())]
    with progress("Examining the pool", len(texts)) as advance:
        for first in range(0, len(texts), _BATCH):
            (src, present), (tgt, real) = (
                insides.padded(own[first : first + _BATCH]) for own in (sources, best)
            )
            real[:, : len(insides.start) - 1] = 0
            output = insides.model(src, present, decoder_input_ids=tgt, output_hidden_states=True)
            p, size = output.logits.softmax(-1), output.decoder_hidden_states[-1].norm(dim=-1)
            entropy = torch.special.entr(p).sum(-1)
            gradient = (1 - p.square().sum(-1)).clamp(min=0).sqrt() * size
            found += ((torch.stack([entropy, gradient]) * real).sum(-1) / real.sum(-1)).T.tolist()
            advance(len(src))
    return pl.DataFrame(found, {"entropy": pl.Float64, "gradient": pl.Float64}, orient="row")
