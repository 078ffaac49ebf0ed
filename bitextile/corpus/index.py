"""Finding a sentence in a version without reading it, through an index of each file in the cache."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.schemas.tables import NUMERIC_ID
from bitextile.storage.version import (
    DATA,
    REJECTED,
    REJECTED_SENTENCES,
    REJECTED_SYNTHETIC,
    SYNTHETIC,
    Part,
    Version,
)
from bitextile.tasks.split.members import published_members
from bitextile.text.hashing import digest

SEARCHED = DATA, SYNTHETIC, REJECTED, REJECTED_SYNTHETIC, REJECTED_SENTENCES

_STEP = "index", 2
_BUCKET_KEYS = 100_000
_SMALL_BYTES = 200_000


def indexes(cache: Cache, version: Version, parts: Sequence[Part]) -> Iterator[Shards]:
    """For each file, the `key` of each id, text and sentence with its `row`, in buckets by key."""
    # Finding keys has a fixed cost, which many small files share.
    small = [
        part
        for part in parts
        if not cache.entry("index", digest([2, part.sha256])).exists()
        and part.path.stat().st_size < _SMALL_BYTES
    ]
    together = _keys(version, small) if small else None
    for part in parts:

        def compute(part: Part = part) -> Iterator[pl.DataFrame]:
            found = together if part in small else None
            keys = _keys(version, [part]) if found is None else found.filter(file=small.index(part))
            buckets = len(keys) // _BUCKET_KEYS + 1
            return (keys.filter(pl.col("key") % buckets == n)["row", "key"] for n in range(buckets))

        yield cache.step(*_STEP, part.sha256, compute)


def _keys(version: Version, parts: Sequence[Part]) -> pl.DataFrame:
    files = (part.scan().with_row_index("at").with_columns(file=n) for n, part in enumerate(parts))
    rows = pl.concat(files, how="diagonal").with_row_index("row").collect()
    found = [published_members(rows, version.languages).select("row", "key")]
    if "id" in rows:
        found.append(rows.select("row", key=NUMERIC_ID).drop_nulls())
    keys = pl.concat(found).unique().sort("row")
    return rows.select("file", row="at")[keys["row"]].with_columns(keys["key"])


def places(cache: Cache, version: Version) -> list[Path]:
    return [cache.entry("index", digest([2, part.sha256])) for part in version.parts(*SEARCHED)]


def rows_with(part: Part, index: Shards, keys: set[int], most: int) -> pl.DataFrame:
    """The first few of a file's rows that hold one of the keys, with their `split`."""
    buckets = list(index.scans())
    found = (
        buckets[k % len(buckets)].filter(key=pl.lit(k, pl.UInt64)).collect()["row"] for k in keys
    )
    rows = [
        part.rows().slice(row, 1) for row in sorted({row for own in found for row in own})[:most]
    ]
    return pl.concat(rows).collect() if rows else pl.DataFrame()
