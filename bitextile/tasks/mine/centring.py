"""Cosines measured from the centre of each collection.

An encoder puts all of a weak language, and all of one topic, close together. Taking away each
side's mean vector leaves what tells its sentences apart. The centred cosine follows from the plain
one, so the search never depends on a mean, which moves whenever text is added.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# The mean of a few sentences is mostly those sentences, so it is drawn towards zero.
_CAUTION = 20


@dataclass(frozen=True)
class Offsets:
    """For each sentence of one side, what centring takes from its cosines and its length."""

    shift: Floats
    norm: Floats

    def __getitem__(self, rows: object) -> "Offsets":
        return Offsets(self.shift[rows], self.norm[rows])  # type: ignore[call-overload]

    def scattered(self, rows: NDArray[np.integer], count: int) -> "Offsets":
        """These offsets at some rows of `count`, and none at the others."""
        placed = Offsets(np.zeros(count, np.float32), np.ones(count, np.float32))
        placed.shift[rows], placed.norm[rows] = self.shift, self.norm
        return placed


def centre(blocks: Iterable[Floats]) -> Floats:
    """The centre of one or more blocks of unit vectors."""
    sums = [(block.sum(0, dtype=np.float64), len(block)) for block in blocks]
    mean = sum(total for total, _ in sums) / (sum(count for _, count in sums) + _CAUTION)
    return np.asarray(mean, np.float32)


def offsets(blocks: Iterable[Floats], own: Floats, other: Floats) -> Offsets:
    centres = np.column_stack([own, other]).astype(np.float64)
    near, far = np.concatenate([block @ centres for block in blocks]).T
    shift, norm = far - own @ other / 2, np.sqrt(1 - 2 * near + own @ own)
    return Offsets(shift.astype(np.float32), norm.astype(np.float32))


def centred(cosines: Floats, a: Offsets, b: Offsets) -> Floats:
    return (cosines - a.shift - b.shift) / (a.norm * b.norm)
