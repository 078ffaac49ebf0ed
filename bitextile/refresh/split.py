"""Splitting: train, dev or test for the checked pairs of all language pairs at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.refresh.road import add_reasons
from bitextile.storage.version import DATA
from bitextile.storage.versions import Versions
from bitextile.tasks.split import assign
from bitextile.tasks.split.dividing import Corpus, divide
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.tasks.split.members import pair_members
from bitextile.tasks.split.sampling import SplitOptions
from bitextile.text.keys import key
from bitextile.text.languages import LanguagePair
from bitextile.workspace.held_out import tested_pairs
from bitextile.workspace.searchable import CachedCollection


@dataclass(frozen=True)
class Split:
    checked: Mapping[LanguagePair, Shards]
    """The pairs as they came."""
    pairs: Mapping[LanguagePair, Shards]
    """The same with their `split`, which is null for the rejected."""
    sentences: pl.DataFrame
    """The `key` and `split` of the sentences that the previous version's record lacks."""
    held: HeldOut
    """What is held out once the pairs are published."""


def split(
    cache: Cache,
    versions: Versions,
    checked: Mapping[LanguagePair, Shards],
    held: HeldOut,
    options: SplitOptions,
) -> Split:
    """Give each checked pair its split, or the reason why it can have none."""
    newest, pairs = versions.newest(), Shards.joined(checked.values())
    previous, unrecorded = _sentence_splits(versions)
    tested = tested_pairs([newest] if newest else [])
    settled = tested.select(key(pl.col("src")) ^ key(pl.col("tgt"))).to_series().implode()
    columns = Shards.joined(
        _split_columns(cache, shard.only("id", "reasons")) for shard in pairs.each
    )
    with CachedCollection(cache, pairs, "corpus") as sides:
        corpus = Corpus(
            columns.columns().with_columns(settled=pl.col("both_keys").is_in(settled)),
            members(cache, checked),
            sides,
        )
        outcomes, sentences, held_texts = divide(corpus, held, previous, options)
    split_pairs = {}
    for langs, shards in checked.items():
        split_pairs[langs] = add_reasons(cache, shards, outcomes.head(shards.count()))
        outcomes = outcomes.slice(shards.count())
    keys = pl.concat(rows.filter(pl.col("split") != "train") for rows in (previous, sentences))
    now_held = replace(held, texts=held_texts, keys=keys)
    return Split(checked, split_pairs, pl.concat([unrecorded, sentences]), now_held)


def members(cache: Cache, pairs: Mapping[LanguagePair, Shards]) -> pl.DataFrame:
    """The keys of the sentences in some pairs, with each pair's number among them all as `row`."""
    frames, start = [], 0
    for langs, shards in pairs.items():
        for shard in shards.each:
            keys = _members(cache, shard.only("src"), langs).single
            frames.append(keys.read(pl.col("row") + start, pl.exclude("row")))
            start += shard.rows
    return pl.concat(frames)


@step(version=1)
def _members(pairs: Shard, langs: LanguagePair) -> pl.DataFrame:
    return pair_members(pairs.read("src", "tgt", "src_key", "tgt_key").with_row_index("row"), langs)


@step(version=1)
def _split_columns(pairs: Shard) -> pl.DataFrame:
    return pairs.read(*assign.COLUMNS, (pl.col("src_key") ^ pl.col("tgt_key")).alias("both_keys"))


def _sentence_splits(versions: Versions) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The split of every sentence so far, and those of them that must be recorded anew.

    That is all of them after a version of format 1, whose sentences get today's keys too.
    """
    stored, newest = versions.sentence_splits(), versions.newest()
    if not newest or newest.manifest.format_version > 1:
        return stored, stored.clear()
    published = (part.rows().rename({"split": "role"}).collect() for part in newest.intact(DATA))
    rekeyed = (
        texts_of(pairs).select(key=key(pl.col("text")), split="role")
        for group in ([tested_pairs(versions.readable())], published)
        for pairs in group
    )
    # Today's keys can make one sentence of two. Test then goes before dev, and dev before train.
    order = pl.col("split").cast(pl.Enum(["test", "dev", "train"]))
    merged = pl.concat([stored, *rekeyed]).group_by("key").agg(order.min().cast(pl.String))
    return merged, merged
