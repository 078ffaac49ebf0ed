"""What the loops may work on: the latest pairs, and the text that is free of every test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import polars as pl

from bitextile.corpus import index
from bitextile.corpus.export.selection import Direction
from bitextile.refresh import read as reading
from bitextile.refresh import steps
from bitextile.schemas.frames import numbered
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.storage.version import Version
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.tasks.split.matching import searchable
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.languages import Language, LanguagePair, canonical, pair_name
from bitextile.workspace.held_out import cleared, held_out
from bitextile.workspace.test_sets import held_back
from bitextile.workspace.workspace import Workspace

_NO_KEYS = pl.Series("key", dtype=pl.UInt64)
_SPACE = pl.when("spaced").then(pl.lit(" ")).otherwise(pl.lit(""))
_LINE = (pl.col("text") + _SPACE).str.join().str.strip_suffix(" ")  # Of a group of sentences.


@dataclass(frozen=True)
class Pool:
    workspace: Workspace
    version: Version | None
    """From `cleared`."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        if not workspace.versions.names():
            return cls(workspace, None)
        return cls(workspace, cleared(workspace, workspace.versions.open()))

    def pairs(self, langs: LanguagePair, split: str) -> pl.DataFrame:
        found = Direction(self.version, langs).pairs(split) if self.version else ()
        return pl.concat([PAIRS.to_frame(), *found])

    def training(self, langs: LanguagePair) -> pl.DataFrame:
        return self.pairs(langs, "train")["src", "tgt"]

    def without_held(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Those of some unpublished pairs that give nothing away."""
        return pairs.filter(~self.held.holding(pairs["src"], pairs["tgt"]))

    def tested(self, lang: Language) -> pl.Series:
        """All that is held out in a language."""
        codes = [code for code in self.held.texts["lang"].unique() if canonical(code) == lang.tag]
        return self.held.texts.filter(pl.col("lang").is_in(codes))["text"]

    @cached_property
    def held(self) -> HeldOut:
        """With both sides of the pairs that a holdout keeps out, so that none is translated anew."""
        held, newest = held_out(self.workspace), self.workspace.versions.newest()
        return held.plus(texts_of(held_back(newest))) if newest else held

    def held_rows(self, lang: Language) -> pl.Series:
        """The numbers of those of a language's sentences that give something away.

        The splitter may cut a held-out sentence up, so what is left of each line is searched too.
        """
        cache, sentences = self.workspace.cache, steps.read_text(self.workspace, lang)

        def collection() -> Iterator[pl.DataFrame]:
            return (searchable(rows["row", "text"]) for rows in numbered(sentences))

        def compute() -> Iterator[pl.DataFrame]:
            found = self.held.find(cache.step("searchable", 1, sentences.cache_key, collection))[
                "row"
            ]
            yield found.to_frame()
            lines = [
                searchable(
                    rows.filter(PASSED, ~pl.col("row").is_in(found.implode()))
                    .group_by("source")
                    .agg(_LINE, row=pl.first("row"), rows="row")
                    .filter(pl.col("rows").list.len() > 1)
                )
                for rows in numbered(sentences)
            ]
            leaking = pl.col("row").is_in(self.held.find(lines)["row"].implode())
            yield from (own.filter(leaking).select(row=pl.col("rows").explode()) for own in lines)

        inputs = sentences.cache_key, self.held.digest
        return cache.step("held-sentences", 1, inputs, compute).columns("row")["row"]

    def paired(self, among: Iterable[LanguagePair]) -> pl.Series:
        """The keys of the sentences in some language pairs' real pairs, or in their newer bitext."""
        ways, keys = [way for langs in among for way in (langs, langs[::-1])], [_NO_KEYS]
        if version := self.version:
            version = replace(version, without=frozenset())  # An index is of a whole file.
            parts = version.parts(*(f"data/{pair_name(way)}/*" for way in ways))
            keys += [
                own.columns("key")["key"]
                for own in index.indexes(self.workspace.cache, version, parts)
            ]
        read = {file.sha256 for file in version.manifest.inputs} if version else set()
        for way in ways:
            new = [own for own in self.workspace.bitexts.get(way, ()) if set(own.digests) - read]
            for given in reading.read_bitext(self.workspace.cache, way, new):
                keys += [given.columns(f"{side}_key").to_series() for side in ("src", "tgt")]
        return pl.concat(keys)

    def lines(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """The free `sentences` with those of one line joined again, each with an `id`."""
        for rows in self.sentences(lang, taken):
            lines = rows.group_by("source", maintain_order=True).agg(
                _LINE, pl.first("domain", "licence")
            )
            yield lines.with_columns(id=hexadecimal(hashed(pl.col("text"))))

    def sentences(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """A language's sentences that pass the rules, hold nothing held out and are not `taken`."""
        if lang not in self.workspace.texts:
            return
        is_held = pl.col("row").is_in(self.held_rows(lang).implode())
        for rows in numbered(steps.read_text(self.workspace, lang)):
            yield rows.filter(PASSED, ~is_held, ~pl.col("key").is_in(taken.implode()))
