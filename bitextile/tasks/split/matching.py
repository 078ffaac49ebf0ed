"""Which texts give a held-out text away: by being it, by holding it, or by nearly doing so.

docs/held-out.md states the rules. Wording that many texts share is a formula and gives nothing
away, so the answer for one text depends on the collection that it is searched in.
"""

import polars as pl

from bitextile.tasks.split import tiles as tiling
from bitextile.tasks.split.collection import Collection, Findings
from bitextile.tasks.split.comparing import (
    LED_IN,
    NEAR,
    NEAR_INSIDE_FROM,
    SAME,
    Comparison,
    templates,
)
from bitextile.tasks.split.members import FORMULA
from bitextile.tasks.split.passages import LONG, SHORT, Kind
from bitextile.tasks.split.tiles import Tiles
from bitextile.text.hashing import hashed

VERSION = 1  # Raise it when the same texts would match otherwise.

# A text has a `size` and a passage a `length`, both in letters of English.
_size, _length, _how, _kind = map(pl.col, ("size", "length", "how", "kind"))
_SHORTEST_SOUGHT = 13  # A shorter line, such as "Good morning.", is in other texts by chance.
_COMMON_SHARE, _COMMON_COUNT = 0.001, 2  # A tile that so many unrelated texts hold is common.


def matches(passages: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """Each `row` and `text_key` with a `held` text that it gives away.

    `share` is how much of the text the held-out passage makes up.
    """
    found = _search(passages, collection)
    boilerplate = pl.col("text_key").n_unique().over("key", "how") >= FORMULA
    found = found.with_columns(boilerplate=boilerplate)
    is_main = 2 * _length >= _length.max().over("held")
    found = found.join(passages.select("held", "key", "kind", "length", main=is_main), on="key")
    is_whole = _kind == Kind.WHOLE
    is_plain = (
        pl.when(_how == LED_IN).then(_length >= SHORT).otherwise(is_whole & (_length >= LONG))
    )
    inside = is_plain | ~pl.col("boilerplate")
    near = ~pl.col("formula") & (is_whole | (_length >= NEAR_INSIDE_FROM))
    telling = (_kind >= Kind.SENTENCE) & pl.when(_how == NEAR).then(near).otherwise(inside)
    found = found.filter((_how == SAME) | telling)
    # A short passage counts if it is half of its line, or if another part of that line turns up too.
    has_company = pl.col("key").filter(~is_whole, _how == SAME).n_unique().over("held") > 1
    found = found.filter(pl.col("main") | (_length >= SHORT) | has_company)
    return found.group_by("row", "text_key", "held").agg(share=(_length / _size).max())


def _search(passages: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """Each text with the `key` of a passage that it matches, `how`, and whether that is a `formula`."""
    sought = passages.filter(_kind >= Kind.SENTENCE, _length >= _SHORTEST_SOUGHT)
    sought = sought.sort("width", "text").unique("key", keep="last")
    sought = sought.select("key", "length", "width", passage="text", passage_letters="letters")
    cut = tiling.cut(sought["passage_letters"])
    tiles = Tiles(cut.join(_frequencies(cut, collection), on="hash"), len(sought))
    # A query is all that a passage's hits depend on, beside the texts.
    identities = sought.with_columns(tiles=tiles.signatures())
    queries = passages.select(pl.col("key").unique()).join(identities, on="key", how="left")
    identity = pl.concat_str("key", "width", "tiles", "passage", separator=" ", ignore_nulls=True)
    queries = queries.select("key", query=hashed(identity))

    hits = _hits(queries, sought, tiles, collection)
    starts = pl.DataFrame(
        [(part.name, part.start) for part in collection.parts],
        {"part": pl.UInt64, "start": pl.UInt32},
        orient="row",
    )
    found = hits.join(queries, on="query").join(starts, on="part")
    found = found.with_columns(pl.col("row") + pl.col("start"))
    common = _common(
        found, tiles.all.hstack(sought["key", "length"][tiles.all["passage"]]), collection
    )
    is_template = pl.col("query").is_in(templates(hits).implode())
    formula = is_template | pl.col("key").is_in(common.implode())
    return found.select("row", "text_key", "size", "key", "how", formula=formula)


def _frequencies(tiles: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """How often each tile occurs. One that was counted before is counted only in what has changed."""
    rest, counts = tiles.select("hash", "size").unique("hash"), []
    for before, added, removed in collection.changes():
        known = rest.join(before.frequencies, on="hash", how="semi") if before.parts else rest
        rest = rest.join(known, on="hash", how="anti")
        counts.append(
            known.join(before.frequencies, on="hash", how="left").drop("size").fill_null(0)
        )
        for sign, parts in ((1, added), (-1, removed)) if len(known) else ():
            for part in parts:
                counted = tiling.count(part.read(["letters"])["letters"], known)
                counts = [_summed([*counts, counted.with_columns(pl.col("frequency") * sign)])]
    total = _summed(counts)
    collection.learn(Findings(frequencies=total))
    return total


def _summed(counts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(counts).group_by("hash").sum()


def _hits(
    queries: pl.DataFrame, sought: pl.DataFrame, tiles: Tiles, collection: Collection
) -> pl.DataFrame:
    """The hits of some queries. One that was made before is made only of the parts that are new."""
    rest, hits = queries, []
    for before, added, removed in collection.changes():
        gone = pl.Series([part.name for part in removed], dtype=pl.UInt64)
        kept = before.hits.filter(~pl.col("part").is_in(gone.implode()))
        # The search for a template was cut short, which will not do once it is no longer one.
        whole = ~pl.col("template") | pl.col("query").is_in(templates(kept).implode())
        known = (
            rest.join(before.queries.filter(whole), on="query", how="semi")
            if before.parts
            else rest
        )
        rest = rest.join(known, on="query", how="anti")
        hits.append(kept := kept.join(known, on="query", how="semi"))
        if len(known):
            wanted = sought["key"].is_in(known["key"].implode()).arg_true()
            hits += map(Comparison(known, sought, tiles.of(wanted), kept).hits, added)
    found = pl.concat(hits)
    is_template = pl.col("query").is_in(templates(found).implode())
    collection.learn(Findings(queries=queries.select("query", template=is_template), hits=found))
    return found


def _common(found: pl.DataFrame, tiles: pl.DataFrame, collection: Collection) -> pl.Series:
    """The keys of the passages that have next to no wording of their own."""
    related = found.group_by("key").agg(
        related=pl.col("row").n_unique(),
        rewordings=pl.col("text_key").filter(_how == NEAR).n_unique().cast(pl.Int64),
    )
    # More than two rewordings of a short sentence are rather a sign that it is common.
    is_short = _length < NEAR_INSIDE_FROM
    surplus = pl.when(is_short).then((pl.col("rewordings") - 2).clip(0)).otherwise(0)
    unrelated = pl.col("frequency") - pl.col("related") + surplus
    count = sum(part.size for part in collection.parts)
    is_rare = unrelated < max(_COMMON_COUNT, _COMMON_SHARE * count)
    # A short passage's tiles are small, and one of them is often rare by chance.
    is_common = is_rare.sum() <= is_short.first().cast(pl.UInt8)
    passages = tiles.join(related, on="key").group_by("key").agg(common=is_common)
    return passages.filter("common")["key"]
