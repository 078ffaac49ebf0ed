"""What the loops may work on: the latest pairs, and the text that is free of every test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from bitextile import formats
from bitextile.formats.rows import text_columns
from bitextile.pipeline import refresh
from bitextile.pipeline.corpus import finding
from bitextile.pipeline.export.selection import Direction
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.storage.version import DATA, REJECTED, Version
from bitextile.tasks.split.members import holding, published_members
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair

_NO_KEYS = pl.Series("key", dtype=pl.UInt64)


@dataclass(frozen=True)
class Pool:
    workspace: Workspace
    version: Version | None

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls(workspace, workspace.versions.open() if workspace.versions.names() else None)

    def pairs(self, langs: LanguagePair, split: str) -> pl.DataFrame:
        found = Direction(self.version, langs).pairs(split) if self.version else ()
        return pl.concat([PAIRS.to_frame(), *found])

    def holdout_texts(self, lang: Language) -> pl.Series:
        texts = (
            clean(rows[side], lang).alias("text")
            for found in self.workspace.holdouts
            for side, own in zip(text_columns(found.langs), found.langs, strict=True)
            if own.tag == lang.tag
            for rows in formats.read(found.paths, found.langs, found.options)
        )
        return pl.concat([pl.Series("text", dtype=pl.String), *texts])

    @cached_property
    def held(self) -> pl.Series:
        """The keys of every sentence of dev, test and the holdouts, and of holdouts' translations."""
        workspace, splits = self.workspace, self.workspace.versions.sentence_splits()
        keys = [splits.filter(pl.col("split") != "train")["key"]]
        keys += [shards.columns("key")["key"] for shards in refresh.read_holdouts(workspace)]
        for version in filter(None, [workspace.versions.newest()]):
            rows = version.pairs(REJECTED).filter(pl.col("reasons").list.contains("holdout"))
            if len(held := rows.with_row_index("row").collect()):
                members = published_members(held, version.manifest.options["language"])
                keys.append(members.filter(~pl.col("loose"))["key"])
        return pl.concat(keys).unique()

    def paired(self, pattern: str = DATA) -> pl.Series:
        """The keys of the sentences in some of the version's real pairs."""
        if not (version := self.version):
            return _NO_KEYS
        indexes = (finding.index(self.workspace.cache, version, p) for p in version.parts(pattern))
        return pl.concat([_NO_KEYS, *(index.columns("key")["key"] for index in indexes)])

    def sentences(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """A language's sentences that pass the rules, hold nothing held out and are not `taken`."""
        start = 0
        for rows in refresh.read_text(self.workspace, lang) if lang in self.workspace.texts else ():
            rows, start = rows.with_row_index("row", start), start + len(rows)
            free = rows.filter(PASSED, ~pl.col("key").is_in(taken.implode()))
            yield free.filter(~holding(free["text"], lang, self.held))
