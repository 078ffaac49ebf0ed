"""Pairs as token ids, in batches of about the same number of tokens."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor

LONGEST = 256
"""In tokens. A pair with a longer side is not trained on."""

Encode = Callable[[Sequence[str], int], list[list[int]]]


class Batch(NamedTuple):
    src: Tensor
    tgt: Tensor


@dataclass(frozen=True)
class _Side:
    """One side of a corpus, as a flat array of token ids."""

    ids: NDArray[np.int32]
    """The ids of all texts, concatenated."""
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, parts: Sequence[tuple[pl.Series, list[int]]], encode: Encode, side: int) -> Self:
        ids, lengths = [], []
        for texts, opening in parts:
            for start in range(0, len(texts), 50_000):
                chunk = texts.slice(start, 50_000).to_list()
                encoded = [opening + tokens for tokens in encode(chunk, side)]
                ids.append(np.fromiter(chain.from_iterable(encoded), np.int32))
                lengths.append(np.fromiter(map(len, encoded), np.int64))
        sizes = np.concatenate(lengths)
        return cls(np.concatenate(ids), sizes, sizes.cumsum() - sizes)

    def padded(self, rows: NDArray[np.int64], pad: int) -> Tensor:
        positions = np.arange(self.lengths[rows].max())
        ids = self.ids.take(self.starts[rows, None] + positions, mode="clip")
        return torch.from_numpy(np.where(positions < self.lengths[rows, None], ids, pad)).long()


class Corpus:
    def __init__(
        self, parts: Sequence[tuple[pl.DataFrame, list[int]]], encode: Encode, pad: int
    ) -> None:
        """Each part has `src` and `tgt`, and the ids that its sources start with."""
        self.src = _Side.of([(rows["src"], opening) for rows, opening in parts], encode, 0)
        self.tgt = _Side.of([(rows["tgt"], []) for rows, _ in parts], encode, 1)
        self.rows = np.flatnonzero(np.maximum(self.src.lengths, self.tgt.lengths) <= LONGEST)
        self.tokens, self.pad = int(self.tgt.lengths[self.rows].sum()), pad

    def epoch(self, tokens: int, seed: tuple[int, int]) -> list[NDArray[np.int64]]:
        """Shuffled batches of row numbers, with similar lengths and about `tokens` target tokens."""
        rng = np.random.default_rng(seed)
        rows = rng.permutation(self.rows)
        src, tgt = self.src.lengths[rows], self.tgt.lengths[rows]
        rows = rows[np.lexsort((tgt, (src + tgt) // 2))]
        batch = (self.tgt.lengths[rows].cumsum() - 1) * self.steps(tokens) // self.tokens
        batches = np.split(rows, np.flatnonzero(np.diff(batch)) + 1)
        return [batches[n] for n in rng.permutation(len(batches))]

    def steps(self, tokens: int) -> int:
        return -(-self.tokens // tokens)

    def batches(self, rows: Iterator[NDArray[np.int64]], device: torch.device) -> Iterator[Batch]:
        for batch in rows:
            yield Batch(*(side.padded(batch, self.pad).to(device) for side in (self.src, self.tgt)))
