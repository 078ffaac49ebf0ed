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
_SHRINKAGE = 20


@dataclass(frozen=True)
class Offsets:
    """For each sentence, the shift and the norm that turn its cosines into centred ones."""

    shift: Floats
    norm: Floats

    def __getitem__(self, rows: object) -> "Offsets":
        return Offsets(self.shift[rows], self.norm[rows])  # type: ignore[call-overload]

    def scattered(self, rows: NDArray[np.integer], count: int) -> "Offsets":
        """Place these offsets at `rows` of `count` sentences. The others get neutral offsets."""
        placed = Offsets(np.zeros(count, np.float32), np.ones(count, np.float32))
        placed.shift[rows], placed.norm[rows] = self.shift, self.norm
        return placed


def centre(blocks: Iterable[Floats]) -> Floats:
    """The centre of one or more blocks of unit vectors."""
    sums = [(block.sum(0, dtype=np.float64), len(block)) for block in blocks]
    mean = sum(total for total, _ in sums) / (sum(count for _, count in sums) + _SHRINKAGE)
    return np.asarray(mean, np.float32)


def offsets(blocks: Iterable[Floats], this_centre: Floats, other_centre: Floats) -> Offsets:
    centres = np.column_stack([this_centre, other_centre]).astype(np.float64)
    near, far = np.concatenate([block @ centres for block in blocks]).T
    shift, norm = (
        far - this_centre @ other_centre / 2,
        np.sqrt(1 - 2 * near + this_centre @ this_centre),
    )
    return Offsets(shift.astype(np.float32), norm.astype(np.float32))


def centred(cosines: Floats, a: Offsets, b: Offsets) -> Floats:
    return (cosines - a.shift - b.shift) / (a.norm * b.norm)
