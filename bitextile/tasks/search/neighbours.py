"""Lists of neighbours, and merging those from several searches."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

_BLOCK = 100_000


@dataclass(frozen=True)
class Neighbours:
    """For each sentence, its nearest rows of the other side and their cosines, nearest first.

    Where there are too few, the row is -1 and the cosine is minus infinity.
    """

    rows: NDArray[np.int32]
    cosines: NDArray[np.float32]

    @classmethod
    def none(cls, count: int, k: int) -> "Neighbours":
        return cls(np.full((count, k), -1, np.int32), np.full((count, k), -np.inf, np.float32))

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Neighbours":
        return cls(frame["rows"].to_numpy(), frame["cosines"].to_numpy())

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({"rows": self.rows, "cosines": self.cosines})

    def merge(
        self, query_rows: NDArray[np.integer], result: "Neighbours", base_rows: NDArray[np.integer]
    ) -> None:
        """Merge in a search between two shards. The two arrays map its rows to global ones."""
        numbers = np.append(base_rows, -1).astype(np.int32)
        for start in range(0, len(query_rows), _BLOCK):
            part = slice(start, start + _BLOCK)
            queries = query_rows[part]
            rows = np.hstack([self.rows[queries], numbers[result.rows[part]]])
            cosines = np.hstack([self.cosines[queries], result.cosines[part]])
            # Ties go to the earlier row, so that the shards change nothing.
            order = np.lexsort((rows, -cosines))[:, : self.rows.shape[1]]
            self.rows[queries] = np.take_along_axis(rows, order, 1)
            self.cosines[queries] = np.take_along_axis(cosines, order, 1)
