"""Streams of frames, which keep memory to the size of a shard."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

SHARD_ROWS = 100_000

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode())


def marked(rows: pl.Series, count: int) -> pl.Series:
    """For each of so many rows, whether its number is among `rows`."""
    return pl.repeat(False, count, eager=True).scatter(rows.unique().sort(), True)


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, none of which is None. Each is made in a thread while the last is used."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def overlapped(step: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Apply a step to two items at a time while the next is made, since none fills every core."""
    pool, running = ThreadPoolExecutor(2), deque[Future[Result]]()
    try:
        for item in items:
            running.append(pool.submit(step, item))
            if len(running) > 2:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)
