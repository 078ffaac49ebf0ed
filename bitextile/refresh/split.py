"""Splitting: train, dev or test for the checked pairs of all language pairs at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.schemas.tables import with_reasons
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
    traits = Shards.joined(_traits(cache, shard.only("id", "reasons")) for shard in pairs.each)
    with CachedCollection(cache, pairs, "corpus") as sides:
        corpus = Corpus(
            traits.columns().with_columns(settled=pl.col("both_keys").is_in(settled)),
            members(cache, checked),
            sides,
        )
        fates, sentences, held_texts = divide(corpus, held, previous, options)
    split_pairs = {}
    for langs, shards in checked.items():
        split_pairs[langs] = with_splits(cache, shards, fates.head(shards.count()))
        fates = fates.slice(shards.count())
    keys = pl.concat(rows.filter(pl.col("split") != "train") for rows in (previous, sentences))
    now_held = replace(held, texts=held_texts, keys=keys)
    return Split(checked, split_pairs, pl.concat([unrecorded, sentences]), now_held)


def with_splits(cache: Cache, pairs: Shards, fates: pl.DataFrame) -> Shards:
    """Add each pair's `split` from `fates`, whose other columns are reasons, each true or false."""
    layers = (_fated(cache, shard.only("reasons"), part) for shard, part in pairs.beside(fates))
    return pairs.plus(Shards.joined(layers))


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
def _traits(pairs: Shard) -> pl.DataFrame:
    return pairs.read(*assign.COLUMNS, (pl.col("src_key") ^ pl.col("tgt_key")).alias("both_keys"))


@step(version=1)
def _fated(pairs: Shard, fates: pl.DataFrame) -> pl.DataFrame:
    checks = {name: pl.col(name) for name in fates.columns if name != "split"}
    return with_reasons(pairs.read("reasons").hstack(fates), checks)["reasons", "split"]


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
