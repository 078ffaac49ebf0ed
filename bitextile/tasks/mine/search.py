"""Exact nearest neighbours, in both directions from one blocked matrix product."""

import numpy as np
import torch
from numpy.typing import NDArray

from bitextile.progress import Advance
from bitextile.tasks.mine.margin import Neighbours

_BLOCK = 4_096


def search(
    a: NDArray[np.int8], b: NDArray[np.int8], k: int, advance: Advance
) -> tuple[Neighbours, Neighbours]:
    """The k nearest rows of `b` for each row of `a`, and of `a` for each row of `b`."""
    best = [(torch.full((len(x), k), -torch.inf), torch.full((len(x), k), -1)) for x in (a, b)]

    def keep(side: int, start: int, other: int, cosines: torch.Tensor) -> None:
        top, rows = cosines.topk(min(k, cosines.shape[1]))
        old, old_rows = (kept[start : start + _BLOCK] for kept in best[side])
        top, order = torch.cat([old, top], 1).topk(k)
        old_rows[:], old[:] = torch.cat([old_rows, rows + other], 1).gather(1, order), top

    for i in range(0, len(a), _BLOCK):
        x = torch.from_numpy(a[i : i + _BLOCK]).float()
        for j in range(0, len(b), _BLOCK):
            y = torch.from_numpy(b[j : j + _BLOCK]).float()
            # Whole numbers this small add up exactly, so the blocks change nothing.
            cosines = (x @ y.T).div_(x.norm(dim=1)[:, None]).div_(y.norm(dim=1))
            keep(0, i, j, cosines)
            keep(1, j, i, cosines.T)
        advance(len(x))
    forward, backward = (Neighbours(rows.numpy(), cosines.numpy()) for cosines, rows in best)
    return forward, backward
