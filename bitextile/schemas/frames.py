"""Streams of frames, which keep memory to the size of a shard."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import polars as pl

SHARD_ROWS = 100_000


def rebatched(frames: Iterable[pl.DataFrame], size: int = SHARD_ROWS) -> Iterator[pl.DataFrame]:
    """The same rows in frames of exactly `size`, and a last one. No rows give one empty frame."""
    waiting: list[pl.DataFrame] = []
    count, started = 0, False
    for frame in frames:
        waiting.append(frame)
        count += len(frame)
        while count >= size:
            rows = pl.concat(waiting)
            yield rows.head(size).rechunk()
            waiting, count, started = [rows.slice(size)], count - size, True
    if waiting and (count or not started):
        yield pl.concat(waiting, rechunk=True)


def fair_sample(frames: Iterable[pl.DataFrame], most: int) -> pl.DataFrame:
    """Up to so many rows of one or more frames: those whose `id`, which is a hash, is least."""
    frames = iter(frames)
    kept = next(frames).bottom_k(most, by="id")
    for rows in frames:
        kept = pl.concat([kept, rows]).bottom_k(most, by="id")
    return kept.sort("id")


def numbered(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each frame with `row`, which counts on from one to the next."""
    start = 0
    for frame in frames:
        yield frame.with_row_index("row", start)
        start += len(frame)


def marked(rows: pl.Series, count: int) -> pl.Series:
    """For each of so many rows, whether its number is among `rows`."""
    return pl.int_range(count, dtype=pl.UInt32, eager=True).is_in(rows.implode())


def beside(frames: Iterable[pl.DataFrame], columns: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each frame with its part of some columns that were computed over all the rows."""
    start = 0
    for frame in frames:
        yield frame.hstack(columns.slice(start, len(frame)))
        start += len(frame)


def overlapped(
    step: Callable[[pl.DataFrame], pl.DataFrame], frames: Iterable[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """Apply a step to each frame while the next is being made, since neither fills every core."""
    pool = ThreadPoolExecutor(1)
    try:
        running = None
        for frame in frames:
            previous, running = running, pool.submit(step, frame)
            if previous:
                yield previous.result()
        if running:
            yield running.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # A run that is stopped waits for no step.
