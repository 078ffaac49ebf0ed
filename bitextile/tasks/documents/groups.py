"""Features of a group: some consecutive sentences, and those that may translate them.

It comes from each sentence's own vector and token states, so no joined text is ever encoded. Scores
are measured against what these two documents show: 0 is chance, and 1 is a usual translation. So a
free translation, or a weak language, is judged by its own standard.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from bitextile.tasks.align.methods import cosines
from bitextile.tasks.mine.centring import Floats
from bitextile.text.languages import Language

SHAPES = [
    (1, 1),
    *((1, n) for n in range(2, 6)),
    *((n, 1) for n in range(2, 6)),
    (2, 2),
    (2, 3),
    (3, 2),
]
FEATURES = (
    *("group", "extra", "both", "cosine", "cosines", "gain", "needed"),
    *("tokens", "size", "weakest", "stray", "stranger"),
    *("mismatch", "pauses", "open", "same_ending"),
)

# Priors for the scores of chance and of a translation, which weigh as much as five sentences.
_PRIOR_WEIGHT = 5
_USUAL_COSINE, _USUAL_MATCH = (0.0, 0.6), (0.2, 0.45)

_DOUBTFUL = 0.4
_STOP, _PAUSE, _QUESTION, _OPEN = range(4)


def ending(text: pl.Expr, lang: Language) -> pl.Expr:
    """How a sentence ends. A pause is where a splitter and a translator most often disagree."""
    tail = text.str.tail(4).str.contains
    kind = (
        pl.when(tail(r"[:;,：；，][\p{P}\s]*$"))
        .then(_PAUSE)
        .when(tail(r"[?!？！؟]"))
        .then(_QUESTION)
    )
    return kind.when(lang.unfinished(text)).then(_OPEN).otherwise(_STOP).cast(pl.Int8)


@dataclass(frozen=True)
class Passage:
    """Sentences in order, none of them empty."""

    vectors: Floats
    """Centred unit vectors."""
    lengths: Floats
    endings: NDArray[np.int8]
    states: Sequence[Floats]


def features(src: Passage, tgt: Passage) -> list[Floats]:
    """For each of SHAPES, the FEATURES of the group that starts at each two sentences."""
    evidence = _Evidence(src, tgt)
    n, m = len(src.lengths), len(tgt.lengths)
    tables = [np.zeros((n, m, len(FEATURES)), np.float32) for _ in SHAPES]
    for table, (a, b) in zip(tables, SHAPES, strict=True):
        if a <= n and b <= m:
            values = evidence.of_vectors(a, b) | evidence.of_tokens(a, b) | evidence.of_form(a, b)
            for index, name in enumerate(FEATURES):
                table[: n - a + 1, : m - b + 1, index] = values[name]
    return tables


class _Evidence:
    """Measures of the groups of `a` and `b` sentences, as matrices by their first sentences."""

    def __init__(self, src: Passage, tgt: Passage) -> None:
        self.src, self.tgt = src, tgt
        alike = cosines(*(_centred(np.vstack(side.states)) for side in (src, tgt)))
        self.forward, self.backward = _matches(alike, src, tgt), _matches(alike.T, tgt, src)
        self.chance, self.usual = _score_range(src.vectors @ tgt.vectors.T, _USUAL_COSINE)
        counts = (
            np.array([len(states) for states in side.states], np.float32) for side in (src, tgt)
        )
        self.sizes = [count / count.mean() for count in counts]
        self.cosine = cache(self._cosine)

    def _cosine(self, a: int, b: int) -> Floats:
        sides = ((self.src, a), (self.tgt, b))
        sums = (_sums(side.vectors * side.lengths[:, None] ** 0.5, width) for side, width in sides)
        return (cosines(*sums) - self.chance) / (self.usual - self.chance)

    def of_vectors(self, a: int, b: int) -> dict[str, ArrayLike]:
        cosine = self.cosine(a, b)
        trimmed = [_windows(self.cosine(a - 1, b), 2).max(-1)] if a > 1 else []
        trimmed += [_windows(self.cosine(a, b - 1).T, 2).max(-1).T] if b > 1 else []
        alone = _windows(self.cosine(1, b), a).min(-1), _windows(self.cosine(a, 1).T, b).min(-1).T
        return {
            "cosine": cosine,
            "cosines": cosine * (a + b - 2),
            # How much nearer the group is than its nearest two sentences, and than without an end.
            "gain": cosine - sliding_window_view(self.cosine(1, 1), (a, b)).max((2, 3)),
            "needed": cosine - np.max(trimmed, 0) if trimmed else 0,
            "stranger": np.maximum(_DOUBTFUL - np.minimum(*alone), 0),
        }

    def of_tokens(self, a: int, b: int) -> dict[str, ArrayLike]:
        forward, backward = self.forward[b - 1], self.backward[a - 1]
        src, tgt = (size[:, None] for size in self.sizes)
        weakest = np.minimum(_windows(forward, a).min(-1), _windows(backward, b).min(-1).T)
        return {
            "tokens": _sums(forward * src, a) + _sums(backward * tgt, b).T,
            "size": _sums(src, a) + _sums(tgt, b).T,
            "weakest": weakest,
            "stray": np.maximum(_DOUBTFUL - weakest, 0),
        }

    def of_form(self, a: int, b: int) -> dict[str, ArrayLike]:
        src, tgt = self.src, self.tgt
        ratio = (_sums(src.lengths, a)[:, None] + 15) / (_sums(tgt.lengths, b) + 15)
        return {
            "group": 1,
            "extra": a + b - 2,
            "both": min(a, b) > 1,
            "mismatch": np.abs(np.log(ratio)),
            "pauses": _inner(src.endings == _PAUSE, a)[:, None] + _inner(tgt.endings == _PAUSE, b),
            "open": _inner(src.endings == _OPEN, a)[:, None] + _inner(tgt.endings == _OPEN, b),
            "same_ending": src.endings[a - 1 :, None] == tgt.endings[b - 1 :],
        }


def _centred(states: Floats) -> Floats:
    return states - states.sum(0) / (len(states) + _PRIOR_WEIGHT)


def _matches(alike: Floats, passage: Passage, other: Passage) -> list[Floats]:
    """How well each sentence's tokens are matched by each run of 1 to 5 of the other's sentences."""
    counts = [np.array([len(states) for states in side.states]) for side in (passage, other)]
    starts = [count.cumsum() - count for count in counts]
    best = np.maximum.reduceat(alike, starts[1], axis=1)
    widths = range(1, min(max(map(max, SHAPES)), len(counts[1])) + 1)
    runs = (sliding_window_view(best, width, 1).max(-1) for width in widths)
    means = [np.add.reduceat(run, starts[0]) / counts[0][:, None] for run in runs]
    chance, usual = _score_range(means[0], _USUAL_MATCH)
    return [(mean - chance) / (usual - chance) for mean in means]


def _score_range(scores: Floats, assumed: tuple[float, float]) -> tuple[float, float]:
    """The score of chance, and of a usual translation."""
    shorter = int(scores.shape[0] > scores.shape[1])
    best = np.sort(np.moveaxis(scores, shorter, 0))
    shown = best[:, :-1].mean(1) if best.shape[1] > 1 else [], best[:, -1]
    chance, usual = (
        np.median([*observed, *[prior] * _PRIOR_WEIGHT])
        for observed, prior in zip(shown, assumed, strict=True)
    )
    return float(chance), max(float(usual), float(chance) + (assumed[1] - assumed[0]) / 4)


def _windows(values: Floats, width: int) -> Floats:
    return sliding_window_view(values, width, 0)


def _sums(values: Floats, width: int) -> Floats:
    return _windows(values, width).sum(-1)


def _inner(flags: NDArray[np.bool_], width: int) -> Floats:
    """How many of each run's sentences are flagged, other than its last."""
    return sliding_window_view(flags, width)[:, :-1].sum(1, dtype=np.float32)
