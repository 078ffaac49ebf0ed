"""Exact search in both directions, from one blocked product of int8 vectors."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bitextile.models.linear import fastest_path
from bitextile.progress import Advance, scaled
from bitextile.tasks.search.neighbours import Neighbours

_BLOCK = {"cpu": 2_048, "cuda": 16_384}
_GROUP = 32


class _Best:
    """The best k so far for each row of one side.

    Sorting every block would take longer than computing it. So only each group's maximum is looked
    at, and a group is opened if that could be among the best k.
    """

    def __init__(self, count: int, k: int, device: str) -> None:
        self.cosines = torch.full((count, k), -torch.inf, device=device)
        self.rows = torch.full((count, k), -1, device=device)

    def offer(self, start: int, other: int, groups: Tensor, maxima: Tensor) -> None:
        """`groups` has a row's cosines in each of its groups, and `maxima` the largest of each."""
        cosines, rows = (kept[start : start + len(groups)] for kept in (self.cosines, self.rows))
        k, floor = cosines.shape[1], cosines[:, -1:]
        promising = (maxima > floor).sum(1).clamp_max(k)
        # Rows are taken in two lots, since after the first blocks most have one such group or none.
        for least, most in ((1, 2), (3, k)):
            some = ((promising >= least) & (promising <= most)).nonzero()[:, 0]
            chosen = maxima[some].topk(min(most, maxima.shape[1]), sorted=False).indices
            opened = groups[some[:, None], chosen].flatten(1)
            top, places = torch.cat([cosines[some], opened], 1).topk(k)
            fresh = (places - k).clamp_min(0)
            columns = other + chosen.gather(1, fresh // _GROUP) * _GROUP + fresh % _GROUP
            rows[some] = torch.where(
                places < k, rows[some].gather(1, places.clamp_max(k - 1)), columns
            )
            cosines[some] = top

    def result(self, count: int) -> Neighbours:
        cosines = self.cosines[:count]
        rows = self.rows[:count].masked_fill(cosines == -torch.inf, -1)
        return Neighbours(rows.int().cpu().numpy(), cosines.cpu().numpy())


@torch.inference_mode()
def exact(
    a: NDArray[np.int8], b: NDArray[np.int8], k: int, advance: Advance
) -> tuple[Neighbours, Neighbours]:
    path = fastest_path()
    size = _BLOCK[path.device]
    forward, backward = (_Best(len(side) + _GROUP, k, path.device) for side in (a, b))
    stripes = [(i, *_block(a[i : i + size], path.device)) for i in range(0, len(a), size)]
    advance = scaled(advance, len(a), len(b))
    for j in range(0, len(b), size):
        times_b = path.products(*_block(b[j : j + size], path.device))
        for i, x, scales in stripes:
            cosines = times_b(x).mul_(scales[:, None])
            cosines[len(a) - i :] = cosines[:, len(b) - j :] = -torch.inf
            across = cosines.view(len(x), -1, _GROUP)
            down = cosines.view(-1, _GROUP, cosines.shape[1])
            forward.offer(i, j, across, across.amax(2))
            backward.offer(j, i, down.permute(2, 0, 1), down.amax(1).T)
        advance(min(size, len(b) - j))
    return forward.result(len(a)), backward.result(len(b))


def _block(vectors: NDArray[np.int8], device: str) -> tuple[Tensor, Tensor]:
    """Vectors, padded to whole groups, and the factor that makes each a unit vector."""
    block = torch.from_numpy(vectors).to(device)
    if short := -len(block) % _GROUP:
        block = torch.nn.functional.pad(block, (0, 0, 0, short))
    return block, 1 / block.float().norm(dim=1).clamp_min(1)
