"""An index of each published file, which finds a sentence in a version without reading it."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shard
from bitextile.engine.steps import step
from bitextile.schemas.tables import NUMERIC_ID
from bitextile.storage.version import OF_ROWS, Part, Version
from bitextile.tasks.split.members import published_members
from bitextile.text.languages import Language


def index_of(cache: Cache, part: Part, languages: Sequence[Language]) -> Shard:
    """The `key` of each id, text and sentence in a file, with its `row`."""
    return _index(cache, part, languages).single


def index_version(cache: Cache, version: Version, known: dict[str, Shard]) -> None:
    """Index every file. `known` has, by SHA-256, the indexes that were made while writing them."""
    languages = version.languages
    for part in version.parts(*OF_ROWS):
        if part.sha256 in known:
            cache.save(_index.entry(cache, part, languages), [known[part.sha256]])
        else:
            _index(cache, part, languages)


def index_entries(cache: Cache, version: Version) -> list[Path]:
    languages = version.languages
    return [_index.entry(cache, part, languages) for part in version.parts(*OF_ROWS)]


def index_from(rows: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The index of some rows, from their sentences' keys. Both frames number the rows in `row`."""
    keys = [members["row", "key"]]
    if "id" in rows:
        keys.append(rows.select("row", key=NUMERIC_ID))
    places = rows.select("row").with_row_index("place")
    return pl.concat(keys).join(places, on="row", maintain_order="left").select("key", row="place")


def rows_with(part: Part, index: Shard, keys: set[int], most: int) -> pl.DataFrame:
    """The first few of a file's rows that hold one of the keys, with their `split`."""
    wanted = pl.col("key").is_in(pl.Series(list(keys), dtype=pl.UInt64).implode())
    numbers = index.read(pl.col("row").filter(wanted))["row"].unique().sort().head(max(most, 0))
    rows = [part.rows().slice(number, 1) for number in numbers]
    return pl.concat(rows).collect() if rows else pl.DataFrame()


@step(version=3)
def _index(part: Part, languages: Sequence[Language]) -> pl.DataFrame:
    rows = part.scan().with_row_index("row").collect()
    return index_from(rows, published_members(rows, languages))
