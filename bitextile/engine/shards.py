"""Shards: the pieces in which steps store, cache and pass on their rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import polars as pl

from bitextile.schemas.provenance import FROM_LINE, with_places

SMALLEST, LARGEST = 20_000, 40_000
"""The rows in a shard that is cut from a longer input."""


@dataclass(frozen=True)
class Shard:
    """Some rows in the cache, stored as layers of columns.

    A step that adds or replaces columns stores only those, as another layer. Each layer is an Arrow
    file that is named for its checksum.
    """

    layers: tuple[Path, ...]
    rows: int
    line_offset: int | None = None
    """For rows of a file: what is added to their stored `line`. An edit above changes only this."""

    @property
    def cache_key(self) -> object:
        return [layer.stem for layer in self.layers], self.line_offset

    def plus(self, columns: "Shard") -> "Shard":
        """The same rows with more columns, which replace any of the same name."""
        return replace(self, layers=self.layers + columns.layers)

    def only(self, *columns: str) -> "Shard":
        """Keep only the layers that hold these columns, so that others do not affect a step's key."""
        homes = self._homes()
        needed = {homes[name] for name in columns if name in homes}
        offset = None if set(FROM_LINE).isdisjoint(columns) else self.line_offset
        return Shard(tuple(layer for layer in self.layers if layer in needed), self.rows, offset)

    def scan(self) -> pl.LazyFrame:
        homes = self._homes()
        rows = pl.concat(
            (
                _scan(layer).select(name for name, home in homes.items() if home == layer)
                for layer in dict.fromkeys(homes.values())
            ),
            how="horizontal",
        )
        return rows if self.line_offset is None else with_places(rows, self.line_offset)

    def read(self, *columns: str | pl.Expr) -> pl.DataFrame:
        """Some of its columns, or all of them."""
        return self.scan().select(columns or pl.all()).collect(engine="in-memory")

    def _homes(self) -> dict[str, Path]:
        return {name: layer for layer in self.layers for name in _column_names(layer)}


@dataclass(frozen=True)
class Shards:
    """A table in the cache, as its shards in order. Iterating gives each as a frame."""

    each: tuple[Shard, ...] = ()

    @classmethod
    def joined(cls, tables: Iterable["Shards"]) -> "Shards":
        return cls(tuple(shard for table in tables for shard in table.each))

    @property
    def cache_key(self) -> object:
        return [shard.cache_key for shard in self.each]

    @property
    def single(self) -> Shard:
        (shard,) = self.each
        return shard

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (shard.read() for shard in self.each)

    def scans(self) -> Iterator[pl.LazyFrame]:
        return (shard.scan() for shard in self.each)

    def plus(self, columns: "Shards") -> "Shards":
        """See `Shard.plus`."""
        return Shards(tuple(a.plus(b) for a, b in zip(self.each, columns.each, strict=True)))

    def only(self, *columns: str) -> "Shards":
        """See `Shard.only`."""
        return Shards(tuple(shard.only(*columns) for shard in self.each))

    def count(self, where: pl.Expr | None = None) -> int:
        if where is None:
            return sum(shard.rows for shard in self.each)
        return int(self.columns(where.sum()).to_series().sum())

    def columns(self, *columns: str | pl.Expr) -> pl.DataFrame:
        """Some narrow columns of all the rows. Expressions see one shard at a time."""
        return pl.concat(shard.read(*columns) for shard in self.each)

    def take(self, rows: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
        """Some columns of the rows with these numbers, in the order given."""
        wanted = rows.cast(pl.Int64).to_frame("row").with_row_index("order")
        parts = [
            shard.read(*columns)[here["row"]].with_columns(here["order"])
            for shard, here in zip(self.each, self.divide(wanted), strict=True)
            if len(here)
        ]
        if not parts:
            return self.each[0].scan().select(columns).clear().collect()
        return pl.concat(parts).sort("order").drop("order")

    def beside(self, columns: pl.DataFrame) -> Iterator[tuple[Shard, pl.DataFrame]]:
        """Each shard, with its part of a frame that has a row for each row of the table."""
        start = 0
        for shard in self.each:
            yield shard, columns.slice(start, shard.rows)
            start += shard.rows

    def divide(self, numbered: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """For each shard, the rows of a frame whose `row` is in it, renumbered from its start."""
        numbered, start = numbered.sort("row", maintain_order=True), 0
        for shard in self.each:
            first, end = numbered["row"].search_sorted(
                pl.Series([start, start + shard.rows]), "left"
            )
            yield numbered[first:end].with_columns(pl.col("row") - start)
            start += shard.rows


def cut_by_content(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Regroup rows so that adding, changing or removing one nearly always changes just one group.

    A group ends at the row with the least hash of its text, among those that give it an allowed size.
    Unlike a fixed count, that finds the same row again after an edit above it.
    """
    waiting = None
    for frame in frames:
        waiting = frame if waiting is None else pl.concat([waiting, frame])
        while len(waiting) > LARGEST:
            texts = waiting[SMALLEST:LARGEST].select(pl.col("^(text|src|tgt)$"))
            size = SMALLEST + 1 + (texts.hash_rows().arg_min() or 0)
            yield waiting.head(size)
            waiting = waiting.slice(size)
    if waiting is not None:
        yield waiting


def _scan(layer: Path) -> pl.LazyFrame:
    return pl.scan_ipc(layer, glob=False, hive_partitioning=False)


@lru_cache(1 << 16)
def _column_names(layer: Path) -> list[str]:
    return _scan(layer).collect_schema().names()
