"""Giving each pair a split. Pairs that share a sentence, in any languages, form a group with one."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from bitextile.schemas.frames import among, marked
from bitextile.schemas.tables import KEPT, NUMERIC_ID, SPLIT
from bitextile.tasks.split.sampling import SplitOptions, sample

# What `assign` needs to know of each pair.
COLUMNS = (
    NUMERIC_ID,
    pl.concat_str("src_lang", "tgt_lang", separator=" ").cast(pl.Categorical).alias("langs"),
    pl.col("domain").fill_null("").cast(pl.Categorical),
    (pl.col("origin") == "mined").alias("mined"),
    pl.col("unfit"),
    pl.col("declared"),
    KEPT.alias("kept"),
)

# A group with more pairs in one language pair is held together by boilerplate. It goes to train.
_LARGEST_GROUP = 10
_SCRAMBLE = 0x9E3779B97F4A7C15

_split, _declared = pl.col("split"), pl.col("declared")


@dataclass(frozen=True)
class Splits:
    pairs: pl.DataFrame
    """For each pair, in order: its `split`, its `group`, and whether it is rejected as a `leak`."""
    sentences: pl.DataFrame
    """The `key` and `split` of the sentences that `previous` lacks."""


def assign(
    pairs: pl.DataFrame, members: pl.DataFrame, previous: pl.DataFrame, options: SplitOptions
) -> Splits:
    """Split `pairs`, whose sentences `members` lists by `row` and `key`.

    Beside `COLUMNS`, each says whether it is rejected as a `holdout`, and whether it is `settled`:
    published in dev or test already. A pair with no members stays in train, in no group.
    """
    in_question = marked(members["row"], len(pairs))
    is_live = pl.col("kept") & ~pl.col("holdout") & _declared.is_null()
    stays = pairs.select(is_live).to_series() & ~in_question
    staying = (
        pairs.select("langs", "domain").filter(stays).group_by("langs", "domain").len("staying")
    )
    everyone, pairs = pairs, pairs.with_row_index("row").filter(in_question)
    declared = members.join(pairs.select("row", split=_declared).drop_nulls(), on="row")
    # A sentence that was in train before a user's test set claimed it keeps both splits here.
    # So every other pair that holds it is a leak, and none ever changes its split.
    known = pl.concat([previous, declared.drop("row")]).unique()
    tested = _rows_with(members, declared.filter(_split == "test")["key"])

    live = pairs.filter(is_live)
    links = members.join(live.select("row", "langs", "settled"), on="row")
    links = links.join(known, on="key", how="left")
    inherited = (
        links.drop_nulls().group_by("row").agg(inherited=_split.min(), torn=_split.n_unique() > 1)
    )
    live = live.join(inherited, on="row", how="left").filter(pl.col("torn").ne_missing(True))
    live = live.filter(~among("row", _crowding(links)))
    fresh = links.filter(_split.is_null()).join(live, on="row", how="semi")["row", "key"]

    closed = pairs.select("langs", split=_declared).drop_nulls().unique()
    live = _place(_grouped(live, fresh), staying, closed, options)
    sound = live.filter(pl.col("inherited").is_null() | (pl.col("inherited") == _split))
    sound = _within_limit(sound.join(closed, on=["langs", "split"], how="anti"), options.limit)

    split = pl.when(~((_declared == "dev") & among("row", tested))).then(_declared)
    pairs = pairs.join(sound, on="row", how="left", maintain_order="left")
    pairs = pairs.with_columns(split=pl.when("kept").then(pl.coalesce(split, _split)))
    new = fresh.join(live.select("row", "split"), on="row").drop("row")
    splits = pl.select(pl.when(stays).then(pl.lit("train", SPLIT))).to_series()
    groups = pl.repeat(None, len(everyone), dtype=pl.Int32, eager=True)
    outcomes = everyone.with_columns(
        split=splits.scatter(pairs["row"], pairs["split"].cast(SPLIT)),
        group=groups.scatter(pairs["row"], pairs["group"]),
    )
    return Splits(
        outcomes.select(
            "split", "group", leak=pl.col("kept") & ~pl.col("holdout") & _split.is_null()
        ),
        pl.concat([known, new]).unique().join(previous, on=["key", "split"], how="anti"),
    )


def _crowding(links: pl.DataFrame) -> pl.Series:
    """The rows of new pairs that share a dev or test sentence with too many other pairs."""
    tested = links.filter(_split != "train")
    many = pl.col("row").n_unique().over("key", "langs") > _LARGEST_GROUP
    return tested.filter(many, ~pl.col("settled"))["row"]


def _within_limit(pairs: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Drop the pairs that would inherit dev or test when that split is already full."""
    tested = pairs.filter(_split != "train").sort(~pl.col("settled"), "id")
    fitting = tested.filter(
        pl.col("settled") | (pl.int_range(pl.len()).over("langs", "split") < limit)
    )
    return pl.concat([pairs.filter(split="train"), fitting])["row", "split", "group"]


def _rows_with(members: pl.DataFrame, keys: pl.Series) -> pl.Series:
    return members.filter(among("key", keys))["row"]


def _grouped(pairs: pl.DataFrame, fresh: pl.DataFrame) -> pl.DataFrame:
    """Group the pairs that share a new sentence. A `group`'s `lot` is its place in the draw."""
    size = int(pairs["row"].to_numpy().max(initial=0)) + 1
    edges = fresh.select("row", first=pl.col("row").min().over("key")).to_numpy().T
    graph = scipy.sparse.coo_array(
        (np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size)
    )
    groups = pl.Series(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])
    lots = fresh.group_by(group=pl.lit(groups).gather("row")).agg(
        # The least of many hashes is small. Scrambled, it favours no size of group.
        lot=pl.col("key").min() * pl.lit(_SCRAMBLE, pl.UInt64)
    )
    return pairs.with_columns(group=groups.gather(pairs["row"])).join(lots, on="group", how="left")


def _place(
    pairs: pl.DataFrame, staying: pl.DataFrame, closed: pl.DataFrame, options: SplitOptions
) -> pl.DataFrame:
    """Add each group's `split`: the one that it inherits, or else one drawn for it."""
    inherited = (
        pairs.drop_nulls("inherited")
        .sort("mined", pl.col("inherited") != "train", "inherited")
        .unique("group", keep="first", maintain_order=True)
        .select("group", split="inherited")
    )
    large = pairs.filter(pl.len().over("group", "langs") > _LARGEST_GROUP)["group"]
    unfit = pairs.filter("unfit")["group"]
    pairs = pairs.join(inherited, on="group", how="left").with_columns(
        split=pl.when(among("group", large)).then(pl.lit("train")).otherwise(_split)
    )
    for split in ("test", "dev"):
        barred = pairs.join(closed.filter(_split == split), on="langs", how="semi")["group"]
        free = _split.is_null() & ~among("group", pl.concat([barred, unfit]))
        drawn = sample(pairs.with_columns(free=free), staying, split, options)
        pairs = pairs.with_columns(
            split=pl.when(among("group", drawn)).then(pl.lit(split)).otherwise(_split)
        )
    return pairs.with_columns(_split.fill_null("train"))
