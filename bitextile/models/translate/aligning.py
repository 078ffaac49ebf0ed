"""Word alignment with a translator: by its cross-attention, or by masking each source word."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from bitextile.models.translate.decoding import LONGEST
from bitextile.models.translate.introspection import Insides

_LEAST_DROP = 1.0  # In log probability.
_AT_ONCE = 16


class _Pair:
    """A pair's tokens, and for each side a matrix of which tokens belong to which word."""

    def __init__(
        self, insides: Insides, src: Sequence[str], tgt: Sequence[str], spaced: Sequence[bool]
    ) -> None:
        frame = insides.runtime.tokens.split([""])[0]
        end = frame.index(insides.tokenizer.eos_token)
        sides = [
            [
                insides.pieces(word, side, starts=spaced[side] or not n)
                for n, word in enumerate(words)
            ]
            for side, words in enumerate((src, tgt))
        ]
        frames = (frame[:end], frame[end:]), (insides.start, list[str]())
        self.tokens = [
            [*a, *(token for word in side for token in word), *b]
            for side, (a, b) in zip(sides, frames, strict=True)
        ]
        owners = (
            [-1] * len(a) + [n for n, word in enumerate(side) for _ in word] + [-1] * len(b)
            for side, (a, b) in zip(sides, frames, strict=True)
        )
        self.src, self.tgt = (
            np.arange(len(words))[:, None] == owner
            for words, owner in zip((src, tgt), owners, strict=True)
        )


def _attention(insides: Insides, pair: _Pair) -> NDArray[np.bool_]:
    """Link each target word to the source word that it attends to most.

    Lower layers attend to a token's source when it is their input (Chen et al. 2020), and upper
    layers when they predict it. One layer of each kind is summed.
    """
    src, tgt = (insides.padded([tokens])[0] for tokens in pair.tokens)
    layers = insides.model(src, decoder_input_ids=tgt, output_attentions=True).cross_attentions
    lower, upper = (layers[len(layers) // n][0].mean(0).T for n in (4, 2))
    weights = pair.src @ (lower + upper.roll(1, 1)).cpu().numpy() @ pair.tgt.T
    return weights == weights.max(0)


def _masking(insides: Insides, pair: _Pair) -> NDArray[np.bool_]:
    """Link each target word to the source word whose masking hurts it most (Li et al. 2019)."""
    src, tgt = (insides.padded([tokens])[0] for tokens in pair.tokens)
    present = torch.from_numpy(np.vstack([np.ones(src.shape[1], bool), ~pair.src])).to(src.device)
    scores = []
    for masks in present.split(_AT_ONCE):
        sources, targets = src.expand(len(masks), -1), tgt.expand(len(masks), -1)
        logits = insides.model(sources, masks, decoder_input_ids=targets[:, :-1]).logits
        scores.append(-cross_entropy(logits.mT, targets[:, 1:], reduction="none"))
    whole, *masked = torch.cat(scores).cpu().numpy() @ pair.tgt[:, 1:].T
    drops = whole - np.array(masked)
    return (drops == drops.max(0)) & (drops > _LEAST_DROP)


METHODS = {"attention": _attention, "masking": _masking}


@torch.no_grad()
def links(
    insides: Insides, method: str, src: Sequence[str], tgt: Sequence[str], spaced: Sequence[bool]
) -> list[tuple[int, int]]:
    """The links between two lists of words. A pair that is empty or too long gets none."""
    pair = _Pair(insides, src, tgt, spaced)
    if not (pair.src.any() and pair.tgt.any()) or max(map(len, pair.tokens)) > LONGEST:
        return []
    return [(int(i), int(j)) for i, j in np.argwhere(METHODS[method](insides, pair))]
