"""Embedding, and the search between two languages.

Neighbours are cached for each two blocks of sentences, so new text is searched against the old and
the old is not searched again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.engine.cache import Cache
from bitextile.engine.rows import RowStore
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.engine.vectors import Vectors, unit
from bitextile.progress import progress
from bitextile.refresh.sides import Side, Sides
from bitextile.schemas.tables import PASSED
from bitextile.tasks import search as searching
from bitextile.tasks.mine.centring import Floats, Offsets, centre, offsets
from bitextile.tasks.mine.margin import SEARCHED, Search
from bitextile.tasks.search import SearchOptions
from bitextile.tasks.search.neighbours import Neighbours
from bitextile.text.languages import Language, LanguagePair, pair_name

_SMALL_BLOCKS = 8  # More than this many are merged, or a year of nightly runs would leave hundreds.
_UNIT_VECTORS_AT_ONCE = 8_192


@dataclass(frozen=True)
class Searched:
    """A block of each language, and the neighbours of each one's sentences in the other."""

    blocks: tuple[Shard, ...]
    neighbours: Shards

    @property
    def cache_key(self) -> object:
        return self.blocks, self.neighbours


def unembedded(sentences: Shards, vectors: Vectors) -> list[Shard]:
    """The shards that have a usable sentence with no vector."""
    usable = pl.col("hash").filter(PASSED)
    return [shard for shard in sentences.each if len(vectors.store.missing(shard.read(usable)))]


def embed(sentences: Shard, lang: Language, vectors: Vectors) -> None:
    """Encode the usable sentences that have no vector yet."""
    texts = sentences.scan().filter(PASSED).select("hash", "text").collect()
    vectors.fill(texts, f"Embedding {lang}")


def layout_of(cache: Cache, lang: Language, size: int) -> RowStore:
    """Which block each of a language's sentences is in: a block is a segment of this store."""
    return cache.rows("layouts", (lang.tag, size))


def divide(cache: Cache, lang: Language, sentences: Shards, size: int) -> list[Shard]:
    """A language's usable hashes, in blocks of up to `size`. A sentence stays in its block."""
    layout = layout_of(cache, lang, size)
    hashes = sentences.columns(pl.col("hash").filter(PASSED)).sort("hash")

    def add(rows: pl.DataFrame) -> list[pl.DataFrame]:
        count = -(-len(rows) // size)
        for index in range(count):
            layout.add(rows.select("hash").gather_every(count, index))
        return layout.places(hashes["hash"]).partition_by("segment")

    blocks = add(layout.missing(hashes))
    if len(small := [block for block in blocks if len(block) < size / 4]) > _SMALL_BLOCKS:
        # The largest of them stays, since its searches are most of what the merge would repeat.
        merged = sorted(small, key=len)[:-1]
        layout.discard(block["segment"][0] for block in merged)
        blocks = add(pl.concat(merged).sort("hash"))
    return [_block(cache, block.select("hash")).single for block in blocks]


@step(version=1)
def _block(hashes: pl.DataFrame) -> pl.DataFrame:
    return hashes


@step(version=1)
def search(
    langs: LanguagePair, blocks: Sequence[Shard], vectors: Sequence[Vectors], options: SearchOptions
) -> Iterator[pl.DataFrame]:
    """Find the nearest neighbours between two blocks: a frame for each direction."""
    a, b = (store.get(_hashes(block)) for store, block in zip(vectors, blocks, strict=True))
    with progress(f"Searching {pair_name(langs)}", len(a)) as advance:
        yield from (found.frame() for found in searching.search(a, b, SEARCHED, options, advance))


def merged(sides: Sides, searches: Sequence[Searched]) -> tuple[Search, tuple[Floats, Floats]]:
    """All the searches as one, by the sentences' rows, and the centre of each side."""
    both = sides.src, sides.tgt
    rows = [
        {block: _rows(side, block) for block in dict.fromkeys(s.blocks[n] for s in searches)}
        for n, side in enumerate(both)
    ]
    forward, backward = (Neighbours.none(len(side.rows), SEARCHED) for side in both)
    for searched in searches:
        a, b = (rows[n][block] for n, block in enumerate(searched.blocks))
        there, back = map(Neighbours.of, searched.neighbours)
        forward.merge(a, there, b)
        backward.merge(b, back, a)

    def unit_vectors(n: int) -> Iterator[Floats]:
        for block in rows[n]:
            vectors = both[n].vectors.get(_hashes(block))
            for start in range(0, len(vectors), _UNIT_VECTORS_AT_ONCE):
                yield unit(vectors[start : start + _UNIT_VECTORS_AT_ONCE])

    centres = centre(unit_vectors(0)), centre(unit_vectors(1))

    def offsets_by_row(n: int) -> Offsets:
        by_block = offsets(unit_vectors(n), centres[n], centres[1 - n])
        return by_block.scattered(np.concatenate([*rows[n].values()]), len(both[n].rows))

    return Search((forward, backward), (offsets_by_row(0), offsets_by_row(1))), centres


def _hashes(block: Shard) -> pl.Series:
    return block.read("hash")["hash"]


def _rows(side: Side, block: Shard) -> NDArray[np.uint32]:
    usable = side.rows.filter("usable")
    return block.read("hash").join(usable, on="hash", maintain_order="left")["row"].to_numpy()
