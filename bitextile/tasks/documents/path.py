"""The best monotone alignment of two documents, by dynamic programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitextile.tasks.mine.centring import Floats

Shape = tuple[int, int]

_SKIP_SRC, _SKIP_TGT = -1, -2


class Group(NamedTuple):
    """The `shape[0]` sentences from index `src`, aligned with the `shape[1]` from index `tgt`."""

    src: int
    tgt: int
    shape: Shape


def best_path(scores: Sequence[Floats], shapes: Sequence[Shape]) -> list[Group]:
    """The groups of greatest total score. To leave a sentence out scores nothing.

    `scores[s][i, j]` is for the group of `shapes[s]` that starts at sentences i and j.
    """
    n, m = scores[0].shape
    depth = max(a for a, _ in shapes) + 1
    totals = np.zeros((depth, m + 1))
    moves: NDArray[np.int8] = np.full((n + 1, m + 1), _SKIP_SRC, np.int8)
    for i in range(1, n + 1):
        best = totals[(i - 1) % depth].copy()
        for move, (a, b) in enumerate(shapes):
            if a <= i and b <= m:
                offers = totals[(i - a) % depth, :-b] + scores[move][i - a, : m - b + 1]
                moves[i, b:][offers > best[b:]] = move
                best[b:] = np.maximum(best[b:], offers)
        totals[i % depth] = np.maximum.accumulate(best)
        moves[i, totals[i % depth] > best] = _SKIP_TGT
    groups, i, j = [], n, m
    while i and j:
        move = int(moves[i, j])
        a, b = shapes[move] if move >= 0 else (int(move == _SKIP_SRC), int(move == _SKIP_TGT))
        i, j = i - a, j - b
        if move >= 0:
            groups.append(Group(i, j, (a, b)))
    return groups[::-1]
