"""From two languages' sentences to mined pairs."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.pipeline.tools import Tools
from bitextile.pipeline.vectors import Vectors, unit
from bitextile.progress import progress
from bitextile.schemas.frames import rebatched
from bitextile.schemas.tables import PASSED, conform
from bitextile.storage.cache import Cache, Shards
from bitextile.tasks.mine import margin
from bitextile.tasks.mine.centring import Floats, centre, offsets
from bitextile.tasks.mine.decide import accepted, with_probabilities
from bitextile.tasks.mine.spans import Sentences, Sides, grown, with_mismatch
from bitextile.tasks.prepare.pairs import join_sides, prepare_pairs
from bitextile.text.languages import Language, LanguagePair, pair_name

_FETCHED = ("text", "spaced", "source", "domain", "licence")


def embed_sentences(vectors: Vectors, lang: Language, sentences: Shards) -> None:
    usable = (rows.filter(PASSED).select("hash", "text") for rows in sentences)
    vectors.fill(usable, _usable(sentences, "hash"), f"Embedding {lang}")


def mine_pairs(tools: Tools, langs: LanguagePair, sentences: tuple[Shards, Shards]) -> Shards:
    """The accepted pairs of two languages whose sentences are embedded."""
    cache, options = tools.cache, tools.settings.mining
    found = find_candidates(cache, tools.vectors, langs, sentences)

    def compute() -> Iterator[pl.DataFrame]:
        sides = _sides(sentences)
        for pairs in rebatched([accepted(with_probabilities(pl.concat(found)), options)]):
            src, tgt = (s.spans(pairs[f"{n}_first"], pairs[f"{n}_last"]) for n, s in sides.items())
            rows = join_sides(src, tgt).hstack(pairs.select("margin", "similarity"))
            yield prepare_pairs(rows.with_columns(origin=pl.lit("mined")), langs)

    return cache.step("mined", 1, (found.key, langs, options), compute)


def find_candidates(
    cache: Cache, vectors: Vectors, langs: LanguagePair, sentences: tuple[Shards, Shards]
) -> Shards:
    """Each sentence's best partner, where the choice is mutual, with its scores."""

    def compute() -> Iterator[pl.DataFrame]:
        from bitextile.tasks.mine.search import search

        a, b = (vectors.get(side["hash"]) for side in hashes)
        with progress(f"Mining {pair_name(langs)}", len(a)) as advance:
            neighbours = search(a, b, margin.SEARCHED, advance)
        ca, cb = centre(_blocks(a)), centre(_blocks(b))
        found = margin.Search(
            neighbours, (offsets(_blocks(a), ca, cb), offsets(_blocks(b), cb, ca))
        )
        sides = _sides(sentences)
        pairs = margin.with_margins(with_mismatch(margin.candidates(found), sides), found)
        pairs = grown(with_probabilities(pairs), sides, (ca, cb), vectors.unit)
        yield conform(margin.with_margins(pairs, found), margin.CANDIDATES)

    hashes = [_usable(side, "hash") for side in sentences]
    keys = [side.key for side in sentences]
    if not all(map(len, hashes)):
        return cache.step("candidates", 1, keys, lambda: [margin.CANDIDATES.to_frame()])
    return cache.step("candidates", 1, (keys, vectors.identity), compute)


def _blocks(vectors: NDArray[np.int8]) -> Iterator[Floats]:
    return (unit(vectors[start : start + 8_192]) for start in range(0, len(vectors), 8_192))


def _usable(sentences: Shards, *columns: str | pl.Expr) -> pl.DataFrame:
    return sentences.columns(*columns, PASSED.alias("usable")).filter("usable").drop("usable")


def _sides(sentences: tuple[Shards, Shards]) -> Sides:
    return dict(zip(margin.SIDES, map(_in_order, sentences), strict=True))


def _in_order(sentences: Shards) -> Sentences:
    """The usable sentences, numbered as the search numbers them."""
    rows = sentences.columns("part", "length", PASSED.alias("usable")).with_row_index("row")
    follows = pl.col("usable") & (pl.col("part") > 0)
    rows = rows.with_columns(continued=follows.shift(-1, fill_value=False)).filter("usable")
    return Sentences(
        rows["continued"].to_numpy(),
        rows["length"].to_numpy(),
        lambda wanted: sentences.take(rows["row"][wanted], _FETCHED),
    )
