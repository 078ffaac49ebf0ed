"""What a sentence adds to the n-grams that are covered, and how that falls as a batch grows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from bitextile.tasks.select.ngrams import ORDERS, Texts

# An n-gram that the pool has n times comes about n - 0.9 times in as much new text (Good 1953).
_DISCOUNT = 0.9
_POOL_SHARE = 0.1  # Beside a sample to aim at, the pool's own counts have this much of a say.
# A translator learns more from a new word than from a new phrase, and not all of it at once. So a
# word counts for more, and each time that it has been seen leaves this much of its value.
_WORD_VALUE, _WORD_DECAY = 1.5, 0.5


@dataclass(frozen=True)
class Wanted:
    """The frequent n-grams that training data lacks, and the words that it has seldom."""

    grams: list[pl.Series]
    """For each order."""
    weights: NDArray[np.float64]
    """For all of them, in that sequence: each one's expected share of new n-grams, if it is unseen."""
    values: NDArray[np.float64]
    """What it is worth to see each once more."""
    covered: float
    """The share of the text's n-grams that training data has already."""

    @classmethod
    def of(cls, pool: Texts, seen: Texts, aim: Texts | None = None) -> Self:
        grams, weights, values, covered = [], [], [], 0.0
        text = aim or pool
        total = max(
            sum(int((text.lengths.astype(np.int64) - n + 1).clip(0).sum()) for n in ORDERS), 1
        )
        for order in ORDERS:
            counts = pool.counts(order, least=2).select("gram", weight=pl.col("count") - _DISCOUNT)
            if aim:
                scale = _POOL_SHARE * aim.lengths.sum() / max(pool.lengths.sum(), 1)
                own = aim.counts(order).select("gram", weight=pl.col("count") * (1 - _POOL_SHARE))
                counts = (
                    pl.concat([counts.with_columns(pl.col("weight") * scale), own])
                    .group_by("gram")
                    .sum()
                    .sort("gram")
                )
            counts = counts.join(
                seen.counts(order), on="gram", how="left", maintain_order="left"
            ).fill_null(0)
            covered += float(counts.filter(pl.col("count") > 0)["weight"].sum())
            value = (
                _WORD_VALUE * _WORD_DECAY ** pl.col("count") if order == 1 else pl.col("count") == 0
            )
            own = counts.with_columns(value=pl.col("weight") * value).filter(pl.col("value") > 0)
            grams.append(own["gram"])
            weights.append((own["weight"] * (own["count"] == 0)).to_numpy() / total)
            values.append(own["value"].to_numpy() / total)
        return cls(grams, np.concatenate(weights), np.concatenate(values), covered / total)


class Coverage:
    """The value of each of some texts, given those that have been taken."""

    def __init__(self, wanted: Wanted, texts: Texts) -> None:
        ends = np.cumsum([len(grams) for grams in wanted.grams])[:-1]
        self._matrices = [texts.matrix(*own) for own in zip(wanted.grams, ORDERS, strict=True)]
        self._weights, self._values = (
            np.split(own.copy(), ends) for own in (wanted.weights, wanted.values)
        )

    def values(self) -> NDArray[np.float64]:
        return np.sum([m @ own for m, own in zip(self._matrices, self._values, strict=True)], 0)

    def value(self, row: int) -> float:
        return sum(
            own[_columns(m, row)].sum() for m, own in zip(self._matrices, self._values, strict=True)
        )

    def take(self, row: int) -> tuple[float, int]:
        """Cover a text's n-grams. Give the share of new text that this gains, and how many are new."""
        gain, new = 0.0, 0
        for order, matrix, weights, values in zip(
            ORDERS, self._matrices, self._weights, self._values, strict=True
        ):
            own = _columns(matrix, row)
            gain, new = gain + weights[own].sum(), new + int(np.count_nonzero(weights[own]))
            weights[own] = 0
            values[own] *= _WORD_DECAY * (order == 1)
        return gain, new


def _columns(matrix: "scipy.sparse.csr_array", row: int) -> NDArray[np.int32]:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
