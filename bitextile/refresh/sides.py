"""The two languages' sentences as mining sees them, numbered by their rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from bitextile.engine.scores import Scorer
from bitextile.engine.shards import Shards
from bitextile.engine.vectors import Vectors
from bitextile.schemas.frames import rebatched
from bitextile.schemas.tables import PASSED
from bitextile.tasks.mine.spans import Sentences
from bitextile.tasks.prepare.pairs import join_sides, prepare_pairs, repair_pairs
from bitextile.tasks.rules import RuleSet
from bitextile.text.hashing import hashed
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.models import Models

_FETCHED = ("text", "spaced", "file", "line", "source", "domain", "licence", "repairs", "document")


@dataclass(frozen=True)
class Side:
    """One language's checked sentences, and the vectors that they are searched by."""

    lang: Language
    shards: Shards
    vectors: Vectors

    @property
    def cache_key(self) -> object:
        return self.lang, self.shards, self.vectors

    @cached_property
    def rows(self) -> pl.DataFrame:
        """All that is held in memory for each sentence."""
        named = pl.col("document").is_not_null()
        document = pl.when(named).then(hashed(pl.col("document").fill_null(""))).alias("document")
        columns = self.shards.columns("hash", "part", "length", document, PASSED.alias("usable"))
        position = pl.when(named).then((pl.col("length") > 0).cum_sum().over("document"))
        return columns.with_row_index("row").with_columns(position=position)

    @cached_property
    def sentences(self) -> Sentences:
        follows = self.rows["usable"] & (self.rows["part"] > 0)
        return Sentences(
            continued=(self.rows["usable"] & follows.shift(-1, fill_value=False)).to_numpy(),
            lengths=self.rows["length"].to_numpy(),
            fetch=lambda rows: self.shards.take(rows, _FETCHED),
            embed=self.vectors.unit,
        )


@dataclass(frozen=True)
class Sides:
    """The two sides of a direction, and what judges the pairs between them."""

    src: Side
    tgt: Side
    rules: RuleSet
    scorer: Scorer

    @classmethod
    def of(cls, models: Models, langs: LanguagePair, texts: Mapping[Language, Shards]) -> Self:
        src, tgt = (Side(lang, texts[lang], models.vectors(lang)) for lang in langs)
        return cls(src, tgt, models.rules.of(*langs), models.scorer(langs))

    @property
    def cache_key(self) -> object:
        return self.src, self.tgt, self.rules, self.scorer

    @property
    def langs(self) -> LanguagePair:
        return self.src.lang, self.tgt.lang

    @property
    def by_name(self) -> dict[str, Side]:
        return {"src": self.src, "tgt": self.tgt}

    def drafts(self, spans: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Pairs of spans as draft pairs, in order, with what mining has found out about them."""
        for pairs in rebatched([spans]):
            texts, positions = [], []
            for name, side in self.by_name.items():
                texts.append(side.sentences.spans(pairs[f"{name}_first"], pairs[f"{name}_last"]))
                positions.append(side.rows["position"].gather(pairs[f"{name}_first"]))
            known = [
                pairs[name] for name in ("margin", "similarity", "probability") if name in pairs
            ]
            rows = join_sides(*texts).with_columns(
                *known, origin=pl.lit("mined"), position=pl.coalesce(positions)
            )
            drafts = prepare_pairs(repair_pairs(rows, self.langs), self.langs)
            if "reasons" in pairs:
                reasons = pairs["reasons"]
                drafts = drafts.with_columns(
                    reasons=pl.coalesce(reasons, "reasons"), ruled=reasons.is_not_null()
                )
            yield drafts
