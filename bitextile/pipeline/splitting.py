"""Splitting the checked pairs of all language pairs at once."""

from collections.abc import Iterator, Mapping

import polars as pl

from bitextile.pipeline.workspace import Workspace
from bitextile.storage.cache import Shards
from bitextile.tasks.split import assign
from bitextile.tasks.split.members import linking, pair_members
from bitextile.text.languages import LanguagePair

Checked = Mapping[LanguagePair, Shards]


def split(workspace: Workspace, checked: Checked, holdouts: list[Shards]) -> Shards:
    """The split of each checked pair, then that of each sentence."""
    previous, options = workspace.versions.sentence_splits(), workspace.config.splits

    def members() -> Iterator[pl.DataFrame]:
        start = 0
        for langs, shards in checked.items():
            for pairs in shards:
                yield pair_members(pairs.with_row_index("row", start), langs)
                start += len(pairs)

    def compute() -> Iterator[pl.DataFrame]:
        pairs = sum(checked.values(), Shards()).columns(*assign.COLUMNS)
        held = pl.concat([previous["key"].clear(), *(h.columns("key")["key"] for h in holdouts)])
        links = linking(pl.concat(members()), pl.concat([held, previous["key"]]))
        splits = assign.assign(pairs, links, held, previous, options)
        yield from (splits.pairs, splits.sentences)

    newest = workspace.versions.newest()
    keys = [shards.key for shards in (*checked.values(), *holdouts)]
    return workspace.cache.step(
        "splits", 2, (keys, newest and newest.manifest.checksums, options), compute
    )
