"""Nearest neighbours between two sets of vectors, in both directions."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bitextile.options import Options
from bitextile.progress import Advance
from bitextile.tasks.search.neighbours import Neighbours

# Exact search costs n * m, and approximate search n + m. This is n * m / (n + m) where exact search
# on a CPU takes about three times as long, which is what its certainty is worth.
_EXACT_UP_TO = 50_000
# Two shards' vectors, the index and the neighbours, for each row of a shard.
_BYTES_PER_ROW = 4_000


class SearchOptions(Options):
    method: Literal["auto", "exact", "approximate"] = "auto"
    """By default exact, up to about 100,000 sentences a side."""
    memory_gb: float = Field(4.0, gt=0)
    """What one search may take. It sets the size of a shard."""

    @property
    def shard_rows(self) -> int:
        return max(round(self.memory_gb * 1e9 / _BYTES_PER_ROW), 1)

    def is_exact(self, n: int, m: int) -> bool:
        if self.method == "approximate":
            return min(n, m) < 1_000  # Too few to train an index on.
        return self.method == "exact" or n * m <= _EXACT_UP_TO * (n + m)

    def cost(self, n: int, m: int) -> float:
        """The estimated cost of searching n by m sentences, in units of one exact comparison."""
        a, b = (max(min(count, self.shard_rows), 1) for count in (n, m))
        return n * m * (1 if self.is_exact(a, b) else _EXACT_UP_TO * (a + b) / 3 / (a * b))


def search(
    a: NDArray[np.int8], b: NDArray[np.int8], k: int, options: SearchOptions, advance: Advance
) -> tuple[Neighbours, Neighbours]:
    """The k nearest rows of `b` for each row of `a`, and of `a` for each row of `b`."""
    if options.is_exact(len(a), len(b)):
        from bitextile.tasks.search.exact import exact

        return exact(a, b, k, advance)
    from bitextile.tasks.search.approximate import approximate

    return approximate(a, b, k, advance)
