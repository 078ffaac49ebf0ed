"""Search between two languages, cached for each pair of shards, so that new text costs its share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from bitextile.engine.rows import RowStore
from bitextile.engine.shards import Shards
from bitextile.engine.vectors import unit
from bitextile.progress import progress
from bitextile.refresh.collection import Both, Collection
from bitextile.tasks.mine.centring import Floats, Offsets, centre, offsets
from bitextile.tasks.mine.margin import SEARCHED, Search
from bitextile.tasks.search import search
from bitextile.tasks.search.neighbours import Neighbours
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.workspace.models import Models

_SMALL_SHARDS = 8  # More than this many are merged, or a year of nightly runs would leave hundreds.
_BLOCK = 8_192


@dataclass(frozen=True)
class Searched:
    """Two shards' hashes, and the neighbours of each one's sentences in the other."""

    shards: tuple[Shards, ...]
    neighbours: Shards


def layout_of(models: Models, lang: Language) -> RowStore:
    """Which shard each of a language's sentences is in."""
    return models.cache.rows("layouts", (lang.tag, models.settings.search.shard_rows))


def shards(collection: Collection) -> list[Shards]:
    """The hashes of a language's sentences. Each stays in its shard, and new ones form new shards."""
    cache, size = collection.models.cache, collection.models.settings.search.shard_rows
    layout = layout_of(collection.models, collection.lang)
    hashes = collection.rows.filter("usable").select("hash").sort("hash")

    def add(rows: pl.DataFrame) -> list[pl.DataFrame]:
        count = -(-len(rows) // size)
        for index in range(count):
            layout.add(rows.select("hash").gather_every(count, index))
        return layout.places(hashes["hash"]).partition_by("segment")

    groups = add(layout.missing(hashes))
    if len(small := [group for group in groups if len(group) < size / 4]) > _SMALL_SHARDS:
        # The largest of them stays, since its searches are most of what the merge would repeat.
        merged = sorted(small, key=len)[:-1]
        layout.discard(group["segment"][0] for group in merged)
        groups = add(pl.concat(merged).sort("hash"))

    def stored(group: pl.DataFrame) -> Shards:
        content = xxhash.xxh3_128_hexdigest(group["hash"].to_numpy().tobytes())
        return cache.step("shards", 1, content, lambda: [group.select("hash")])

    return [stored(group) for group in groups]


def search_pair(models: Models, langs: LanguagePair, pair: tuple[Shards, ...]) -> Searched:
    vectors, options = [models.vectors(lang) for lang in langs], models.settings.search

    def compute() -> Iterator[pl.DataFrame]:
        a, b = (own.get(_hashes(shard)) for own, shard in zip(vectors, pair, strict=True))
        with progress(f"Searching {pair_name(langs)}", len(a)) as advance:
            yield from (found.frame() for found in search(a, b, SEARCHED, options, advance))

    exact = options.is_exact(pair[0].count(), pair[1].count())
    inputs = [shard.cache_key for shard in pair], [own.identity for own in vectors], exact, SEARCHED
    return Searched(pair, models.cache.step("neighbours", 1, inputs, compute))


def merged(both: Both, searches: Sequence[Searched]) -> tuple[Search, tuple[Floats, Floats]]:
    """All the searches as one, by the sentences' rows, and the centre of each side."""
    own = [list(dict.fromkeys(searched.shards[side] for searched in searches)) for side in (0, 1)]
    rows = [{shard: _rows(both[side], shard) for shard in own[side]} for side in (0, 1)]
    forward, backward = (Neighbours.none(len(side.rows), SEARCHED) for side in both)
    for searched in searches:
        a, b = (rows[side][searched.shards[side]] for side in (0, 1))
        there, back = map(Neighbours.of, searched.neighbours)
        forward.merge(a, there, b)
        backward.merge(b, back, a)

    def blocks(side: int) -> Iterator[Floats]:
        for shard in own[side]:
            vectors = both[side].vectors.get(_hashes(shard))
            yield from (unit(vectors[n : n + _BLOCK]) for n in range(0, len(vectors), _BLOCK))

    centres = centre(blocks(0)), centre(blocks(1))

    def placed(side: int) -> Offsets:
        found = offsets(blocks(side), centres[side], centres[1 - side])
        return found.scattered(np.concatenate([*rows[side].values()]), len(both[side].rows))

    return Search((forward, backward), (placed(0), placed(1))), centres


def _hashes(shard: Shards) -> pl.Series:
    return shard.columns("hash")["hash"]


def _rows(collection: Collection, shard: Shards) -> NDArray[np.uint32]:
    usable = collection.rows.filter("usable")
    return shard.columns("hash").join(usable, on="hash", maintain_order="left")["row"].to_numpy()
