"""What selection and back-translation may use: the latest pairs, and text that is in no test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import polars as pl

from bitextile.corpus.export.selection import Direction
from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards
from bitextile.engine.steps import step
from bitextile.refresh.index import index_of
from bitextile.refresh.read import read_bitext, read_text
from bitextile.refresh.road import check_sentences
from bitextile.schemas.frames import numbered
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.storage.version import Version
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.languages import Language, LanguagePair, canonical, pair_name
from bitextile.workspace.held_out import cleared, held_out
from bitextile.workspace.holdouts import held_back
from bitextile.workspace.searchable import CachedCollection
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
        return cls(
            workspace, cleared(workspace.versions.open(), workspace.holdouts, workspace.cache)
        )

    def pairs(self, langs: LanguagePair, split: str) -> pl.DataFrame:
        frames = Direction(self.version, langs).pairs(split) if self.version else ()
        return pl.concat([PAIRS.to_frame(), *frames])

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
        held, newest = (
            held_out(self.workspace.holdouts, self.workspace.cache),
            self.workspace.versions.newest(),
        )
        return held.plus(texts_of(held_back(newest))) if newest else held

    def text(self, lang: Language) -> Shards:
        """A language's checked sentences, as a refresh would have them now."""
        workspace = self.workspace
        sentences = read_text(
            workspace.models, lang, workspace.sources.texts[lang], workspace.languages
        )
        return check_sentences(Runner(), workspace.models, {lang: sentences})[lang]

    def held_rows(self, lang: Language) -> pl.Series:
        """The numbers of those of a language's sentences that give held-out text away."""
        cache = self.workspace.cache
        return _held_sentences(cache, self.text(lang), self.held, cache).columns()["row"]

    def paired(self, among: Iterable[LanguagePair]) -> pl.Series:
        """The keys of the sentences in some language pairs' real pairs, or in their newer bitext."""
        cache, version, keys = self.workspace.cache, self.version, [_NO_KEYS]
        directions = [direction for langs in among for direction in (langs, langs[::-1])]
        if version:
            version = replace(version, without=frozenset())  # An index is of a whole file.
            parts = version.parts(*(f"data/{pair_name(langs)}/*" for langs in directions))
            keys += [index_of(cache, part, version.languages).read()["key"] for part in parts]
        read = {file.sha256 for file in version.manifest.inputs} if version else set()
        for langs in directions:
            new = [
                file
                for file in self.workspace.sources.bitexts.get(langs, ())
                if {*file.digests} - read
            ]
            for shard in read_bitext(cache, langs, new).each:
                keys += shard.read("src_key", "tgt_key").get_columns()
        return pl.concat(keys)

    def lines(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """The free `sentences` with those of one line joined again, each with an `id`."""
        for rows in self.sentences(lang, taken):
            lines = (
                rows.group_by("file", "line", maintain_order=True)
                .agg(_LINE, pl.first("source", "domain", "licence"))
                .drop("file", "line")
            )
            yield lines.with_columns(id=hexadecimal(hashed(pl.col("text"))))

    def sentences(self, lang: Language, taken: pl.Series) -> Iterator[pl.DataFrame]:
        """A language's sentences that pass the rules, hold nothing held out and are not `taken`."""
        if lang not in self.workspace.sources.texts:
            return
        is_held = pl.col("row").is_in(self.held_rows(lang).implode())
        for rows in numbered(self.text(lang)):
            yield rows.filter(PASSED, ~is_held, ~pl.col("key").is_in(taken.implode()))


@step(version=1)
def _held_sentences(sentences: Shards, held: HeldOut, cache: Cache) -> Iterator[pl.DataFrame]:
    """The splitter may cut a held-out sentence up, so what is left of each line is searched too."""
    leaking = held.find(CachedCollection(cache, sentences))["row"]
    yield leaking.to_frame()
    lines = cache.store(
        rows.filter(PASSED, ~pl.col("row").is_in(leaking.implode()))
        .group_by("file", "line", maintain_order=True)
        .agg(_LINE, rows="row")
        .filter(pl.col("rows").list.len() > 1)
        for rows in numbered(sentences)
    )
    leaking = held.find(CachedCollection(cache, lines))["row"]
    yield lines.take(leaking, ["rows"]).select(row=pl.col("rows").explode()).drop_nulls()
