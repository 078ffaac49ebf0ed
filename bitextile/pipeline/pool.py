"""What the loops may work on: the latest pairs, and the text that is free of every test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from bitextile import formats
from bitextile.formats.rows import text_columns
from bitextile.pipeline import reading, refresh
from bitextile.pipeline.corpus import finding
from bitextile.pipeline.export.selection import Direction
from bitextile.pipeline.inputs import Input
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.storage.version import REJECTED, Version
from bitextile.tasks.split.members import holding, published_members
from bitextile.text.cleaning import clean
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.languages import Language, LanguagePair, pair_name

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

    def training(self, langs: LanguagePair) -> pl.DataFrame:
        return self.without_held(self.pairs(langs, "train")["src", "tgt"], langs)

    def without_held(self, pairs: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
        sides = zip(("src", "tgt"), langs, strict=True)
        return pairs.filter(*(~holding(pairs[side], lang, self.held) for side, lang in sides))

    def tested(self, lang: Language) -> pl.Series:
        """A language's text in every holdout, and in the dev and test sets of every language pair."""
        texts = [
            clean(rows[side], lang)
            for found in self._test_sets
            for side, own in zip(text_columns(found.langs), found.langs, strict=True)
            if own.tag == lang.tag
            for rows in formats.read(found.paths, found.langs, found.options)
        ]
        others = (other for other in self.workspace.languages if other != lang)
        texts += [
            self.pairs((lang, other), split)["src"] for other in others for split in ("dev", "test")
        ]
        return pl.concat(texts).alias("text")

    @cached_property
    def held(self) -> pl.Series:
        """The keys of every sentence of dev, test and the holdouts, and of holdouts' translations."""
        workspace, splits = self.workspace, self.workspace.versions.sentence_splits()
        keys = [splits.filter(pl.col("split") != "train")["key"], *map(self._keys, self._test_sets)]
        if version := workspace.versions.newest():
            rows = version.pairs(REJECTED).filter(pl.col("reasons").list.contains("holdout"))
            if len(held := rows.with_row_index("row").collect()):
                members = published_members(held, version.languages)
                keys.append(members.filter(~pl.col("loose"))["key"])
        return pl.concat(keys).unique()

    def paired(self, among: Iterable[LanguagePair]) -> pl.Series:
        """The keys of the sentences in some language pairs' real pairs, or in their newer bitext."""
        ways, keys = [way for langs in among for way in (langs, langs[::-1])], [_NO_KEYS]
        if version := self.version:
            parts = version.parts(*(f"data/{pair_name(way)}/*" for way in ways))
            keys += [
                own.columns("key")["key"]
                for own in finding.indexes(self.workspace.cache, version, parts)
            ]
        read = {file.sha256 for file in version.manifest.inputs} if version else set()
        for way in ways:
            new = [own for own in self.workspace.bitexts.get(way, ()) if set(own.digests) - read]
            for given in reading.read_bitext(self.workspace.cache, way, new):
                keys += [given.columns(f"{side}_key").to_series() for side in ("src", "tgt")]
        return pl.concat(keys)

    @property
    def _test_sets(self) -> list[Input]:
        """As they are now, which may be before any refresh has seen them."""
        return [
            found
            for found, role in self.workspace.inputs.items()
            if found.split or role == "holdout"
        ]

    def _keys(self, found: Input) -> pl.Series:
        return reading.read_holdout(self.workspace.cache, found).columns("key")["key"]

    def lines(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """The free `sentences` with those of one line joined again, each with an `id`."""
        text = (
            pl.col("text") + pl.when("spaced").then(pl.lit(" ")).otherwise(pl.lit(""))
        ).str.join()
        for rows in self.sentences(lang, taken):
            lines = rows.group_by("source", maintain_order=True).agg(
                text.str.strip_suffix(" "), pl.first("domain", "licence")
            )
            yield lines.with_columns(id=hexadecimal(hashed(pl.col("text"))))

    def sentences(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """A language's sentences that pass the rules, hold nothing held out and are not `taken`."""
        start = 0
        for rows in refresh.read_text(self.workspace, lang) if lang in self.workspace.texts else ():
            rows, start = rows.with_row_index("row", start), start + len(rows)
            free = rows.filter(PASSED, ~pl.col("key").is_in(taken.implode()))
            yield free.filter(~holding(free["text"], lang, self.held))
