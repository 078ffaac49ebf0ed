"""Splitting the checked pairs of all language pairs at once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from bitextile.engine.shards import Shards
from bitextile.schemas.tables import DOUBTED, KEPT
from bitextile.storage.version import DATA
from bitextile.storage.versions import Versions
from bitextile.tasks.split import assign
from bitextile.tasks.split.dividing import Corpus, divide
from bitextile.tasks.split.held_out import HeldOut, sides, texts_of
from bitextile.tasks.split.members import linking, pair_members
from bitextile.text.keys import key
from bitextile.text.languages import LanguagePair
from bitextile.workspace.held_out import tested_pairs
from bitextile.workspace.workspace import Workspace

Checked = Mapping[LanguagePair, Shards]


@dataclass(frozen=True)
class Split:
    """A reference to the result of splitting, whose frames `divide` describes."""

    shards: Shards

    @property
    def pairs(self) -> pl.DataFrame:
        return self._frame(0)

    @property
    def sentences(self) -> pl.DataFrame:
        return self._frame(1)

    @property
    def held(self) -> pl.DataFrame:
        return self._frame(2)

    def held_out(self, before: HeldOut) -> HeldOut:
        """What is held out once the pairs are published."""
        keys = self.sentences.filter(pl.col("split") != "train")
        return replace(before, texts=self.held, keys=keys)

    def _frame(self, number: int) -> pl.DataFrame:
        return list(self.shards.scans())[number].collect()


def split(workspace: Workspace, checked: Checked, held: HeldOut) -> Split:
    """Give each checked pair its split, or the reason why it can have none."""
    cache, options = workspace.cache, workspace.config.splits
    newest, pairs = workspace.versions.newest(), sum(checked.values(), Shards())

    def members() -> Iterator[pl.DataFrame]:
        start = 0
        for langs, shards in checked.items():
            for rows in shards:
                yield pair_members(rows.with_row_index("row", start), langs)
                start += len(rows)

    def compute() -> Iterator[pl.DataFrame]:
        previous = _sentence_splits(workspace.versions)
        tested = tested_pairs([newest] if newest else [])
        settled = tested.select(key(pl.col("src")) ^ key(pl.col("tgt"))).to_series().implode()
        judged = (rows.with_columns(doubted=DOUBTED & ~KEPT) for rows in pairs)
        corpus = Corpus(
            pairs.columns(
                *assign.COLUMNS,
                (pl.col("src_key") ^ pl.col("tgt_key")).is_in(settled).alias("settled"),
            ),
            linking(pl.concat(members()), previous["key"]),
            cache.step("searchable", 1, pairs.cache_key, lambda: sides(judged)),
        )
        yield from divide(corpus, held, previous, options)

    inputs = pairs.cache_key, held.digest, newest and newest.manifest.checksums, options
    return Split(cache.step("splits", 3, inputs, compute))


def _sentence_splits(versions: Versions) -> pl.DataFrame:
    """The split of every sentence so far. After a version of format 1, under today's keys too."""
    stored, newest = versions.sentence_splits(), versions.newest()
    if not newest or newest.manifest.format_version > 1:
        return stored
    published = (part.rows().rename({"split": "role"}).collect() for part in newest.intact(DATA))
    rekeyed = (
        texts_of(pairs).select(key=key(pl.col("text")), split="role")
        for group in ([tested_pairs(versions.readable())], published)
        for pairs in group
    )
    # Today's keys can make one sentence of two. Test then goes before dev, and dev before train.
    order = pl.col("split").cast(pl.Enum(["test", "dev", "train"]))
    return pl.concat([stored, *rekeyed]).group_by("key").agg(order.min().cast(pl.String))
