"""One language's sentences as mining sees them, numbered by their rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from bitextile.engine.shards import Shards
from bitextile.engine.vectors import Vectors
from bitextile.schemas.frames import rebatched
from bitextile.schemas.tables import PASSED
from bitextile.tasks.mine.spans import Sentences, Sides
from bitextile.tasks.prepare.pairs import join_sides, prepare_pairs, repair_pairs
from bitextile.text.hashing import hashed
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.models import Models

_FETCHED = ("text", "spaced", "line", "source", "domain", "licence", "repairs", "document")


@dataclass(frozen=True)
class Collection:
    models: Models
    lang: Language
    shards: Shards

    @property
    def vectors(self) -> Vectors:
        return self.models.vectors(self.lang)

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

    def embed(self, part: int = 0, parts: int = 1) -> None:
        """Encode one part of the sentences that have no vector yet."""
        own = pl.col("hash") % parts == part
        texts = (rows.filter(PASSED, own).select("hash", "text") for rows in self.shards)
        self.vectors.fill(texts, self.rows.filter("usable", own), f"Embedding {self.lang}")


class Both(NamedTuple):
    src: Collection
    tgt: Collection

    @property
    def models(self) -> Models:
        return self.src.models

    @property
    def langs(self) -> LanguagePair:
        return self.src.lang, self.tgt.lang

    @property
    def sides(self) -> Sides:
        return {"src": self.src.sentences, "tgt": self.tgt.sentences}

    def drafts(self, spans: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Pairs of spans as draft pairs, in order."""
        for pairs in rebatched([spans]):
            src, tgt = (
                s.spans(pairs[f"{n}_first"], pairs[f"{n}_last"]) for n, s in self.sides.items()
            )
            scores = [
                pairs[name] for name in ("margin", "similarity", "probability") if name in pairs
            ]
            positions = (
                side.rows["position"].gather(pairs[f"{name}_first"])
                for name, side in self._asdict().items()
            )
            rows = join_sides(src, tgt).with_columns(
                *scores, origin=pl.lit("mined"), position=pl.coalesce(positions)
            )
            yield prepare_pairs(repair_pairs(rows, self.langs), self.langs)
