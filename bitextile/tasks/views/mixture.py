"""Temperature sampling: a share in proportion to size ** (1 / T) (Arivazhagan et al. 2019)."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
import polars as pl

from bitextile.tasks.noise.words import numbered, rounded, seeds

Key = TypeVar("Key")


def warmed(temperature: float, epoch: int, warm_up: int) -> float:
    """The temperature for an epoch: 1 at first, rising linearly to its full value after warm-up."""
    return temperature if epoch >= warm_up else 1 + (temperature - 1) * epoch / warm_up


def shares(sizes: Mapping[Key, int], temperature: float) -> dict[Key, float]:
    largest = max([1, *sizes.values()])
    weights = {key: (size / largest) ** (1 / temperature) for key, size in sizes.items()}
    return {key: weight / (sum(weights.values()) or 1) for key, weight in weights.items()}


def rates(sizes: Mapping[Key, int], temperature: float) -> dict[Key, float]:
    """Each source's sampling rate, chosen so that the total number of rows stays the same."""
    share, total = shares(sizes, temperature), sum(sizes.values())
    return {key: round(share[key] * total / max(size, 1), 9) for key, size in sizes.items()}


def resampled(rows: pl.DataFrame, rate: float, salt: tuple[int, int]) -> pl.DataFrame:
    """Repeat each row `rate` times on average, and number its repeats in `copy`."""
    chosen, copies = numbered(rounded(np.full(len(rows), rate), seeds(rows["id"], *salt), "copies"))
    return rows[chosen].with_columns(copy=copies)
