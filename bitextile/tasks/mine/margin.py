"""Candidate pairs, which are mutual nearest neighbours, and their margins.

A candidate pairs a span of sentences on each side, from `src_first` to `src_last` and likewise for
`tgt`. A span starts as the single sentence that the search found, `src_row`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.tasks.mine.centring import Floats, Offsets, centred
from bitextile.tasks.search.neighbours import Neighbours

SIDES = ("src", "tgt")
SPANS = [f"{side}_{end}" for side in SIDES for end in ("first", "last")]
K = 4
# Neighbours to search for: centring reorders them, and some are parts of the same translation.
SEARCHED = 12
# For small collections: an unrelated neighbour's score and lead, and the weight of that prior.
_CHANCE, _CHANCE_LEAD, _FEW = np.float32(0.3), 0.06, 10


@dataclass(frozen=True)
class Search:
    """The neighbours of each side's sentences, and their offsets from its centre."""

    neighbours: tuple[Neighbours, Neighbours]
    offsets: tuple[Offsets, Offsets]

    @cached_property
    def centred(self) -> list[Floats]:
        return [
            centred(near.cosines, self.offsets[side][:, None], self.offsets[1 - side][near.rows])
            for side, near in enumerate(self.neighbours)
        ]

    @cached_property
    def spread(self) -> float:
        """The typical lead of a neighbour that is no translation, for this encoder and these texts.

        A sentence has at most one translation, so its second-best neighbour is none. This is that
        neighbour's usual lead over the next K.
        """
        ranked = np.vstack([np.sort(scores)[:, -K - 2 : -1] for scores in self.centred])
        ranked = ranked[np.isfinite(ranked[:, 0])]
        leads = np.append(ranked[:, -1] - ranked[:, :-1].mean(1), [_CHANCE_LEAD] * _FEW)
        return max(float(np.median(leads)), 1e-3)


def candidates(search: Search) -> pl.DataFrame:
    hubness = [_nearest(scores).mean(1) for scores in search.centred]

    def best(side: int) -> tuple[NDArray[np.int32], Floats, Floats]:
        near, scores = search.neighbours[side], search.centred[side]
        choice = np.arange(len(scores)), (scores - hubness[1 - side][near.rows] / 2).argmax(1)
        return near.rows[choice], near.cosines[choice], scores[choice]

    (tgt, similarity, closeness), (src, _, _) = best(0), best(1)
    mutual = np.flatnonzero((tgt >= 0) & (src[tgt] == np.arange(len(tgt))))
    rows = {"src": mutual, "tgt": tgt[mutual].astype(np.int64)}
    spans = {name: rows[name[:3]] for name in (*SPANS, "src_row", "tgt_row")}
    return pl.DataFrame({**spans, "similarity": similarity[mutual], "centred": closeness[mutual]})


def with_margins(pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """Add how far each pair stands above its rivals.

    `margin` is its cosine over the mean of both sides' K nearest, itself among them (Artetxe and
    Schwenk 2019). `lead` is its centred cosine less the mean of both sides' K best rivals.
    """
    similarity = pairs["similarity"].to_numpy()
    nearest, rivals = [], []
    for side, near in enumerate(search.neighbours):
        rows = pairs[f"{SIDES[side]}_row"].to_numpy()
        first, last = (
            pairs[f"{SIDES[1 - side]}_{e}"].to_numpy()[:, None] for e in ("first", "last")
        )
        partner = (first <= near.rows[rows]) & (near.rows[rows] <= last)
        others = np.where(partner, -np.inf, near.cosines[rows])
        nearest.append(_nearest(np.column_stack([similarity, others])))
        rivals.append(_nearest(np.where(partner, -np.inf, search.centred[side][rows])))
    return pairs.with_columns(
        spread=search.spread,
        margin=similarity / np.hstack(nearest).mean(1).clip(min=0.01),
        lead=pairs["centred"].to_numpy() - np.hstack(rivals).mean(1),
    )


def _nearest(scores: Floats) -> Floats:
    top = np.sort(scores)[:, -K:]
    return np.where(np.isfinite(top), top, _CHANCE)
