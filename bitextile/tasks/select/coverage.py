"""Greedy n-gram coverage: what each sentence would add to the n-grams already covered."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from bitextile.tasks.select.ngrams import ORDERS, Texts

# An n-gram that the pool has n times comes about n - 0.9 times in as much new text (Good 1953).
_DISCOUNT = 0.9
_POOL_SHARE = 0.1  # The weight of the pool's counts when a target sample is given.


@dataclass(frozen=True)
class Wanted:
    """The frequent n-grams that training data lacks."""

    grams: list[pl.Series]
    """Their hashes, in a series for each order."""
    weights: NDArray[np.float64]
    """Each n-gram's expected share of new text, for all orders concatenated."""
    covered: float
    """The share of the text's n-grams that training data has already."""

    @classmethod
    def of(cls, pool: Texts, seen: Texts, aim: Texts | None = None) -> Self:
        grams, weights, covered = [], [], 0.0
        text = aim or pool
        total = max(
            sum(int((text.lengths.astype(np.int64) - n + 1).clip(0).sum()) for n in ORDERS), 1
        )
        for order in ORDERS:
            known = seen.counts(order)["gram"].implode()
            counts = pool.counts(order, least=2).select("gram", weight=pl.col("count") - _DISCOUNT)
            if aim:
                scale = _POOL_SHARE * aim.lengths.sum() / max(pool.lengths.sum(), 1)
                aimed = aim.counts(order).select("gram", weight=pl.col("count") * (1 - _POOL_SHARE))
                scaled = counts.with_columns(pl.col("weight") * scale)
                counts = pl.concat([scaled, aimed]).group_by("gram").sum().sort("gram")
            unseen = counts.filter(~pl.col("gram").is_in(known))
            covered += float(counts["weight"].sum()) - float(unseen["weight"].sum())
            grams.append(unseen["gram"])
            weights.append(unseen["weight"].to_numpy() / total)
        return cls(grams, np.concatenate(weights), covered / total)


class Coverage:
    """The gain of each of some texts, given those that have been taken."""

    def __init__(self, wanted: Wanted, texts: Texts) -> None:
        self.weights = wanted.weights.copy()
        starts = np.cumsum([0, *map(len, wanted.grams)])
        self._orders = [
            (texts.matrix(grams, order), self.weights[start : start + len(grams)])
            for order, grams, start in zip(ORDERS, wanted.grams, starts, strict=False)
        ]

    def gains(self) -> NDArray[np.float64]:
        return np.sum([matrix @ weights for matrix, weights in self._orders], 0)

    def gain(self, row: int) -> float:
        return sum(weights[_columns(matrix, row)].sum() for matrix, weights in self._orders)

    def take(self, row: int) -> tuple[float, int]:
        """Mark a text's n-grams as covered. Return the gain, and how many of them were new."""
        gain, new = self.gain(row), 0
        for matrix, weights in self._orders:
            new += int(np.count_nonzero(weights[_columns(matrix, row)]))
            weights[_columns(matrix, row)] = 0
        return gain, new


def _columns(matrix: "scipy.sparse.csr_array", row: int) -> NDArray[np.int32]:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
