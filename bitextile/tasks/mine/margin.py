"""Candidate pairs by ratio margin (Artetxe and Schwenk 2019), the best in both directions.

A candidate pairs a span of sentences on each side, from `src_first` to `src_last` and likewise for
`tgt`. A span starts as the single sentence that the search found, `src_row`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.tasks.mine.centring import Floats, Offsets, centred

SIDES = ("src", "tgt")
_SPANS = [(side, f"{side}_{end}") for side in SIDES for end in ("row", "first", "last")]
_SCORES = ("similarity", "mismatch", "centred", "margin", "lead", "scarcity")
CANDIDATES = pl.Schema(
    {name: pl.Int64() for _, name in _SPANS} | dict.fromkeys(_SCORES, pl.Float32())
)
K = 4
# Neighbours to search for: centring reorders them, and some are parts of the same translation.
SEARCHED = 12
_FEWEST = 50  # The decision is not fitted on collections much smaller.
# What an unrelated neighbour scores. It stands in where there are fewer than K.
_CHANCE = np.float32(0.3)


@dataclass(frozen=True)
class Neighbours:
    """For each sentence, its nearest rows of the other language and their cosines.

    Where there are too few sentences, the row is -1 and the cosine is minus infinity.
    """

    rows: NDArray[np.int64]
    cosines: Floats


@dataclass(frozen=True)
class Search:
    """The neighbours of each side's sentences, and their offsets from its centre."""

    neighbours: tuple[Neighbours, Neighbours]
    offsets: tuple[Offsets, Offsets]

    def centred(self, side: int) -> Floats:
        found, own, other = self.neighbours[side], self.offsets[side], self.offsets[1 - side]
        return centred(found.cosines, own[:, None], other[found.rows])


def candidates(search: Search) -> pl.DataFrame:
    """The pairs in which each sentence stands out most among the other's neighbours."""
    scores = [search.centred(side) for side in (0, 1)]
    crowding = [_nearest(score, K).mean(1) for score in scores]

    def best(side: int) -> tuple[NDArray[np.int64], Floats, Floats]:
        found = search.neighbours[side]
        column = (scores[side] - crowding[1 - side][found.rows] / 2).argmax(1)
        choice = np.arange(len(column)), column
        return found.rows[choice], found.cosines[choice], scores[side][choice]

    (tgt, similarity, closeness), (src, _, _) = best(0), best(1)
    mutual = np.flatnonzero(src[tgt] == np.arange(len(tgt)))
    rows = {"src": mutual, "tgt": tgt[mutual]}
    spans = {name: rows[side] for side, name in _SPANS}
    return pl.DataFrame({**spans, "similarity": similarity[mutual], "centred": closeness[mutual]})


def with_margins(pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """Add how far each pair stands above its rivals.

    `margin` is its cosine over the mean of both sides' K nearest, itself among them. `lead` is its
    centred cosine less the mean of both sides' K best rivals. A lead is easier to have among few
    sentences, which is what `scarcity` measures.
    """
    similarity = pairs["similarity"].to_numpy()
    nearest, rivals = [], []
    for side, found in enumerate(search.neighbours):
        own = pairs[f"{SIDES[side]}_row"].to_numpy()
        first, last = (
            pairs[f"{SIDES[1 - side]}_{e}"].to_numpy()[:, None] for e in ("first", "last")
        )
        partner = (first <= found.rows[own]) & (found.rows[own] <= last)
        others = np.where(partner, -np.inf, found.cosines[own])
        nearest.append(_nearest(np.column_stack([similarity, others]), K))
        rivals.append(_nearest(np.where(partner, -np.inf, search.centred(side)[own]), K))
    return pairs.with_columns(
        margin=similarity / np.hstack(nearest).mean(1).clip(min=0.01),
        scarcity=np.mean([max(len(found.rows), _FEWEST) ** -0.5 for found in search.neighbours]),
        lead=pairs["centred"].to_numpy() - np.hstack(rivals).mean(1),
    )


def _nearest(scores: Floats, k: int) -> Floats:
    top = np.sort(scores)[:, -k:]
    return np.where(np.isfinite(top), top, _CHANCE)
