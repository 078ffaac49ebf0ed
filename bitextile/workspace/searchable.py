"""Shards as a collection to search for held-out text, at a cost that follows what has changed."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Self

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.schemas.tables import DOUBTED, KEPT
from bitextile.tasks.split import matching
from bitextile.tasks.split.collection import Collection, Findings, TextPart, searchable
from bitextile.tasks.split.held_out import texts_of
from bitextile.text.hashing import digest
from bitextile.text.keys import format_1_key

_LETTERS = "row", "text_key", "size", "letters"


class CachedCollection(Collection):
    """The sentences of some shards, or both sides of their pairs.

    With a `name`, and in a `with` block, it starts from what was last found under that name.
    """

    def __init__(self, cache: Cache, table: Shards, name: str | None = None) -> None:
        self.cache, self.table = cache, table
        self._entry = cache.entry("findings", digest([matching.VERSION, name]))
        self._texts = table.only("text", "src").each
        self._letters = [_letters(cache, shard).single for shard in self._texts]
        stored = cache.find(self._entry) if name else None
        earlier = None
        if stored:
            frequencies, queries, hits, *letters = stored.each
            earlier = Findings(_parts(letters), frequencies.read(), queries.read(), hits.read())
        super().__init__(_parts(self._letters, self._texts), earlier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if not error:
            findings = self.findings
            self.cache.save(
                self._entry, [findings.frequencies, findings.queries, findings.hits, *self._letters]
            )

    def take(self, rows: pl.Series) -> pl.DataFrame:
        wanted = self.table.divide(rows.unique().to_frame("row"))
        taken = [
            _take(self.cache, shard.only("src", "reasons"), here["row"]).single.read(
                pl.col("row") + part.start, pl.exclude("row")
            )
            for shard, part, here in zip(self.table.each, self.parts, wanted, strict=True)
            if len(here) or part is self.parts[0]
        ]
        return pl.concat(taken)

    def format_1_keys(self, part: TextPart) -> pl.Series:
        texts = self._texts[self.parts.index(part)]
        return _format_1_keys(self.cache, texts).single.read().to_series()


def _parts(letters: Sequence[Shard], texts: Sequence[Shard] = ()) -> list[TextPart]:
    """Without `texts`, the parts serve only to count tiles in."""
    parts, start, seen = [], 0, Counter[str]()
    for number, shard in enumerate(letters):
        rows = texts[number] if texts else shard
        name = shard.layers[0].stem
        seen[name] += 1
        hashed = int(digest([name, seen[name]])[:16], 16)
        parts.append(TextPart(hashed, start, shard.rows, partial(_read, shard, rows)))
        start += rows.rows
    return parts


def _read(letters: Shard, texts: Shard, columns: Sequence[str]) -> pl.DataFrame:
    stored = letters.read(*(name for name in columns if name != "text"))
    return stored.with_columns(_texts(texts)["text"]) if "text" in columns else stored


def _texts(shard: Shard) -> pl.DataFrame:
    """A `row` and `text` for each sentence, or for each side of each pair."""
    if "text" in shard.scan().collect_schema():
        return shard.read("text").with_row_index("row")
    return texts_of(shard.read("src", "tgt", "src_lang", "tgt_lang").with_row_index("row"))


@step(version=1)
def _letters(shard: Shard) -> pl.DataFrame:
    # With a hash of each text, the layer's name differs even where only marks or spaces do.
    return searchable(_texts(shard)).select(*_LETTERS, text_hash=pl.col("text").hash())


@step(version=1)
def _take(pairs: Shard, rows: pl.Series) -> pl.DataFrame:
    is_doubted = (
        pl.col("doubted") if "doubted" in pairs.scan().collect_schema() else DOUBTED & ~KEPT
    )
    sides = pairs.read("src", "tgt", "src_lang", "tgt_lang", is_doubted.alias("doubted"))
    return texts_of(sides[rows].with_columns(row=rows))


@step(version=1)
def _format_1_keys(shard: Shard) -> pl.DataFrame:
    return _texts(shard).select(format_1_key(pl.col("text")))
