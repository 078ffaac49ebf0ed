"""What only a model's insides tell of its translations. This needs torch, and is slower."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from bitextile.models.translate import Decoding, conversion
from bitextile.models.translate.runtime import Runtime
from bitextile.progress import progress

_BATCH = 16


@torch.no_grad()
def introspect(runtime: Runtime, texts: Sequence[str]) -> pl.DataFrame:
    """Means over the tokens of each text's best translation.

    `entropy` is that of the model's distribution. `gradient` is the root of the expected squared
    norm of the output layer's gradient, if the true token were drawn from that distribution.
    """
    with conversion.quiet():
        model = AutoModelForSeq2SeqLM.from_pretrained(runtime.checkpoint.folder).eval()
        tokenizer = AutoTokenizer.from_pretrained(runtime.checkpoint.folder)
    model.to("cuda" if torch.cuda.is_available() else "cpu")

    def padded(rows: list[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        ids = [
            torch.tensor(tokenizer.convert_tokens_to_ids(row), device=model.device) for row in rows
        ]
        whole = torch.nn.utils.rnn.pad_sequence(ids, True, model.config.pad_token_id)
        return whole, torch.nn.utils.rnn.pad_sequence([torch.ones_like(own) for own in ids], True)

    start: list[Any] = [
        tokenizer.convert_ids_to_tokens(model.config.decoder_start_token_id),
        *runtime.tokens.prefix,
    ]
    sources, found = runtime.tokens.split(texts), []
    best = [[*start, *beam[0].tokens] for beam in runtime.translate(texts, Decoding())]
    with progress("Examining the pool", len(texts)) as advance:
        for first in range(0, len(texts), _BATCH):
            (src, present), (tgt, real) = (
                padded(own[first : first + _BATCH]) for own in (sources, best)
            )
            real[:, : len(start) - 1] = 0
            output = model(src, present, decoder_input_ids=tgt, output_hidden_states=True)
            p = output.logits.softmax(-1)
            entropy = torch.special.entr(p).sum(-1)
            gradient = (1 - p.square().sum(-1)).clamp(min=0).sqrt() * output.decoder_hidden_states[
                -1
            ].norm(dim=-1)
            found += ((torch.stack([entropy, gradient]) * real).sum(-1) / real.sum(-1)).T.tolist()
            advance(len(src))
    return pl.DataFrame(found, {"entropy": pl.Float64, "gradient": pl.Float64}, orient="row")
