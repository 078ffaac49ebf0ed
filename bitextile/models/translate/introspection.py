"""A translator's token entropies and gradients. These need torch, which is slower than CTranslate2."""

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
    """A translator loaded with transformers, which exposes its logits, states and attention."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, folder = runtime, runtime.checkpoint.folder
        with conversion.quiet():
            self.model = AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        first: Any = self.tokenizer.convert_ids_to_tokens(self.model.config.decoder_start_token_id)
        self.start: list[str] = [first, *runtime.tokens.prefix]

    def pieces(self, word: str, side: int, *, starts: bool) -> list[str]:
        """Tokenise a source (side 0) or target (side 1) word. `starts`: a space comes before it."""
        text = {("text", "text_target")[side]: word}
        ids = self.tokenizer(**text, add_special_tokens=False)["input_ids"]
        tokens = self.tokenizer.convert_ids_to_tokens(ids)
        return tokens if starts or tokens[:1] != ["▁"] else tokens[1:]

    def padded(self, rows: Sequence[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        """The padded ids of rows of tokens, and their attention mask."""
        ids = [
            torch.tensor(self.tokenizer.convert_tokens_to_ids(row), device=self.model.device)
            for row in rows
        ]
        mask = pad_sequence([torch.ones_like(row_ids) for row_ids in ids], True)
        return pad_sequence(ids, True, self.model.config.pad_token_id), mask


@torch.no_grad()
def introspect(runtime: Runtime, texts: Sequence[str]) -> pl.DataFrame:
    """Means over the tokens of each text's best translation.

    `entropy` is that of the model's distribution. `gradient` is the root of the expected squared
    norm of the output layer's gradient, if the true token were drawn from that distribution.
    """
    insides, sources, means = Insides(runtime), runtime.tokens.split(texts), []
    best = [[*insides.start, *beam[0].tokens] for beam in runtime.translate(texts, Decoding())]
    with progress("Examining the pool", len(texts)) as advance:
        for first in range(0, len(texts), _BATCH):
            (src, src_mask), (tgt, tgt_mask) = (
                insides.padded(side[first : first + _BATCH]) for side in (sources, best)
            )
            tgt_mask[:, : len(insides.start) - 1] = 0
            output = insides.model(src, src_mask, decoder_input_ids=tgt, output_hidden_states=True)
            p, size = output.logits.softmax(-1), output.decoder_hidden_states[-1].norm(dim=-1)
            entropy = torch.special.entr(p).sum(-1)
            gradient = (1 - p.square().sum(-1)).clamp(min=0).sqrt() * size
            means += (
                (torch.stack([entropy, gradient]) * tgt_mask).sum(-1) / tgt_mask.sum(-1)
            ).T.tolist()
            advance(len(src))
    return pl.DataFrame(means, {"entropy": pl.Float64, "gradient": pl.Float64}, orient="row")
