"""Pairs as token ids, in batches of about the same number of tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor

from bitextile.models.translate.pieces import PAD, Pieces

LONGEST = 256
"""In tokens. A pair with a longer side is not trained on."""


class Batch(NamedTuple):
    src: Tensor
    tgt: Tensor


@dataclass(frozen=True)
class _Side:
    ids: NDArray[np.int32]
    """Every text's, end to end."""
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, texts: pl.Series, pieces: Pieces, side: int) -> Self:
        ids, lengths = [], []
        for start in range(0, len(texts), 50_000):
            encoded = pieces.encode(texts.slice(start, 50_000).to_list(), side)
            ids.append(np.fromiter(chain.from_iterable(encoded), np.int32))
            lengths.append(np.fromiter(map(len, encoded), np.int64))
        sizes = np.concatenate(lengths)
        return cls(np.concatenate(ids), sizes, sizes.cumsum() - sizes)

    def padded(self, rows: NDArray[np.int64], pad: int) -> Tensor:
        places = np.arange(self.lengths[rows].max())
        ids = self.ids.take(self.starts[rows, None] + places, mode="clip")
        return torch.from_numpy(np.where(places < self.lengths[rows, None], ids, pad)).long()


class Corpus:
    def __init__(self, pairs: pl.DataFrame, pieces: Pieces) -> None:
        self.src, self.tgt = _Side.of(pairs["src"], pieces, 0), _Side.of(pairs["tgt"], pieces, 1)
        self.rows = np.flatnonzero(np.maximum(self.src.lengths, self.tgt.lengths) <= LONGEST)
        self.tokens, self.pad = int(self.tgt.lengths[self.rows].sum()), pieces.ids[PAD]

    def epoch(self, tokens: int, seed: tuple[int, int]) -> list[NDArray[np.int64]]:
        """The rows of shuffled batches, each of like lengths and about so many target tokens."""
        draw = np.random.default_rng(seed)
        rows = draw.permutation(self.rows)
        src, tgt = self.src.lengths[rows], self.tgt.lengths[rows]
        rows = rows[np.lexsort((tgt, (src + tgt) // 2))]
        batch = (self.tgt.lengths[rows].cumsum() - 1) * self.steps(tokens) // self.tokens
        batches = np.split(rows, np.flatnonzero(np.diff(batch)) + 1)
        return [batches[n] for n in draw.permutation(len(batches))]

    def steps(self, tokens: int) -> int:
        return -(-self.tokens // tokens)

    def batches(self, rows: Iterator[NDArray[np.int64]], device: torch.device) -> Iterator[Batch]:
        for own in rows:
            yield Batch(*(side.padded(own, self.pad).to(device) for side in (self.src, self.tgt)))
