"""Aligning the sentences of two documents in order, in groups of up to six, with omissions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bitextile.tasks.documents.groups import FEATURES, SHAPES, Passage, features
from bitextile.tasks.documents.path import Group, best_path
from bitextile.tasks.mine.centring import Floats, centre
from bitextile.text import package_data

LONGEST = 20_000
"""In sentences. The first pass compares each with every one of the other document."""
# Both sides of a stretch together, in characters of English: about 150 sentences.
_STRETCH = 20_000


@dataclass(frozen=True)
class Document:
    vectors: Floats
    lengths: Floats
    endings: NDArray[np.int8]
    states: Callable[[slice], Sequence[Floats]]
    """The token states of some of its sentences."""


def weights() -> dict[str, float]:
    """What each feature of a group counts for. scripts/fit_documents.py fits them."""
    return package_data.load(__package__, "weights.json")


def align(src: Document, tgt: Document) -> list[Group]:
    vector = np.array([weights()[name] for name in FEATURES], np.float32)
    return [
        Group(i + group.src, j + group.tgt, group.shape)
        for i, j, tables in stretches(src, tgt)
        for group in best_path([table @ vector for table in tables], SHAPES)
    ]


def stretches(src: Document, tgt: Document) -> Iterator[tuple[int, int, list[Floats]]]:
    """Cut two documents into stretches, and yield each one's start and its groups' features."""
    x, y = (_centred(side.vectors) for side in (src, tgt))
    scores = x @ y.T
    scores -= min(scores.max(0).mean(), scores.max(1).mean()) / 2
    path = [(group.src, group.tgt) for group in best_path([scores], [(1, 1)])]
    # The translation's length ratio, estimated from the sentences that match one to one.
    ratio = np.median([1] * 5 + [tgt.lengths[j] / src.lengths[i] for i, j in path])
    for (i, j), (end_i, end_j) in pairwise(_cuts(path, scores, src.lengths, tgt.lengths)):
        if i < end_i and j < end_j:
            a, b = slice(i, end_i), slice(j, end_j)
            ours = Passage(x[a], src.lengths[a] * ratio, src.endings[a], src.states(a))
            yield i, j, features(ours, Passage(y[b], tgt.lengths[b], tgt.endings[b], tgt.states(b)))


def _centred(vectors: Floats) -> Floats:
    centred = vectors - centre([vectors])
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def _cuts(
    path: list[tuple[int, int]], scores: Floats, src: Floats, tgt: Floats
) -> Iterator[tuple[int, int]]:
    """Points at which to cut both documents, if possible between two confident pairs."""
    matched = set(path)
    ends = [(0, 0), *path, scores.shape]
    # Every point on the way, so that a long passage which only one side has is divided too.
    points = np.array(
        [
            (i + (k - i) * step // steps, j + (m - j) * step // steps)
            for (i, j), (k, m) in pairwise(ends)
            for steps in [max(k - i, m - j)]
            for step in range(steps)
        ]
    )
    confidence = np.array(
        [
            min(scores[i, j], scores[i - 1, j - 1]) if {(i, j), (i - 1, j - 1)} <= matched else -1
            for i, j in points
        ]
    )
    reach = np.r_[0, src.cumsum()][points[:, 0]] + np.r_[0, tgt.cumsum()][points[:, 1]]
    at = 0
    while True:
        yield int(points[at, 0]), int(points[at, 1])
        near, far = np.searchsorted(reach, [reach[at] + _STRETCH / 2, reach[at] + _STRETCH])
        if far >= len(points):
            break
        at = int(near + confidence[near : far + 1].argmax())
    yield len(src), len(tgt)
