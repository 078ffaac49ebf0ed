"""Finding a sentence in a version without reading it, through an index of each file in the cache."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from bitextile.storage.cache import Cache, Shards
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

SEARCHED = DATA, SYNTHETIC, REJECTED, REJECTED_SYNTHETIC, REJECTED_SENTENCES

_STEP = "index", 1
_BUCKETS = 16


def index(cache: Cache, version: Version, part: Part) -> Shards:
    """The `key` of each id, text and sentence in a file, with its `row`, in buckets by key."""

    def compute() -> Iterator[pl.DataFrame]:
        rows = part.scan().with_row_index("row").collect()
        keys = published_members(rows, version.manifest.options["language"]).select("row", "key")
        if "id" in rows:
            ids = pl.col("id").str.to_integer(base=16, dtype=pl.UInt64)
            keys = pl.concat([keys, rows.select("row", key=ids)])
        keys = keys.unique().sort("row")
        return (keys.filter(pl.col("key") % _BUCKETS == bucket) for bucket in range(_BUCKETS))

    return cache.step(*_STEP, part.sha256, compute)


def places(cache: Cache, version: Version) -> list[Path]:
    return [cache.place(*_STEP, part.sha256) for part in version.parts(*SEARCHED)]


def rows_with(
    cache: Cache, version: Version, part: Part, keys: set[int], most: int
) -> pl.DataFrame:
    """The first few of a file's rows that hold one of the keys, with their `split`."""
    buckets = list(index(cache, version, part).scans())
    found = (buckets[k % _BUCKETS].filter(key=pl.lit(k, pl.UInt64)).collect()["row"] for k in keys)
    rows = islice(sorted({row for own in found for row in own}), most)
    return pl.concat([part.rows().head(0), *(part.rows().slice(row, 1) for row in rows)]).collect()
