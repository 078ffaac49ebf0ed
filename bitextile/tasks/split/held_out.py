"""The one answer to "is this held out?", for pairs, monolingual text and back-translations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from bitextile.schemas.frames import marked
from bitextile.schemas.tables import HELD, SENTENCE_SPLITS, conform
from bitextile.tasks.split.collection import Collection, searchable
from bitextile.tasks.split.matching import VERSION, matches
from bitextile.tasks.split.passages import passages
from bitextile.text.hashing import digest, hashed
from bitextile.text.languages import UNDETERMINED, Language, Traits, language
from bitextile.text.sentences import sentences

# Text of one role may not be in a pair of any role or split that comes after it.
_ROLES = pl.Enum(["holdout", "test", "dev", "train"])
# How much of a side a holdout must be, for the other side to be its translation. With less, the
# other side also says something else, which must stay free.
_OF_A_SIDE, _OF_A_SENTENCE = 0.85, 0.4

IS_HOLDOUT = pl.col("role") == "holdout"
IS_LISTED = pl.col("text") == pl.col("original")
"""Whether a held text stands in a holdout file, and is not a translation of one that does."""


@dataclass(frozen=True)
class HeldOut:
    texts: pl.DataFrame = field(default_factory=HELD.to_frame)
    keys: pl.DataFrame = field(default_factory=SENTENCE_SPLITS.to_frame)
    """The `key` and `split` of dev and test sentences, which outlast their text."""
    has_format_1_keys: bool = False
    traits: Mapping[str, Traits] = field(default_factory=dict)
    """The workspace's changes to the language table."""

    @classmethod
    def of(cls, texts: pl.Series, lang: Language) -> Self:
        """Some cleaned texts of one language, as a holdout."""
        rows = texts.to_frame("text").with_columns(lang=pl.lit(lang.code), role=pl.lit("holdout"))
        return cls(conform(rows, HELD))

    def plus(self, texts: pl.DataFrame) -> Self:
        """With more texts, which have at least a `text`, a `lang` and a `role`."""
        together = pl.concat([self.texts, conform(texts, HELD)])
        return replace(self, texts=together.unique(maintain_order=True))

    @cached_property
    def cache_key(self) -> str:
        keys = self.keys.group_by("split").agg(pl.col("key").sum()).sort("split").rows()
        return digest(
            [VERSION, texts_digest(self.texts), keys, self.has_format_1_keys, self.traits]
        )

    def find(self, collection: Collection) -> pl.DataFrame:
        """Each `row` that gives something away, with the columns of that in `texts`."""
        found = [self._matches(self.texts, collection).select("row", *HELD)]
        for part in collection.parts if len(self.keys) else ():
            texts = part.read(("row", "text_key"))
            keys = [texts["text_key"]]
            if self.has_format_1_keys:
                keys.append(collection.format_1_keys(part))
            for column in keys:
                rows = texts.select(pl.col("row") + part.start, key=column)
                found.append(rows.join(self.keys, on="key").select("row", role="split"))
        return pl.concat(found, how="diagonal")

    def holding(self, *columns: pl.Series) -> pl.Series:
        """Whether each row of some columns of cleaned text gives anything away."""
        texts = pl.concat(column.to_frame("text").with_row_index("row") for column in columns)
        return marked(self.find(Collection.of(texts))["row"], len(columns[0]))

    def with_translations(self, pairs: Collection) -> Self:
        """With what some pairs give as the direct translations of the holdouts.

        One from a `doubted` pair gets no `original`, so it is held out only while that pair is there.
        """
        listed = self.texts.filter(IS_HOLDOUT, IS_LISTED)
        if listed.is_empty() or (found := self._matches(listed, pairs)).is_empty():
            return self
        sides = searchable(pairs.take(found["row"]))
        is_most = pl.col("share") >= _OF_A_SIDE
        partly = found.filter(~is_most)
        aligned = self._aligned(sides.join(partly, on="row", how="semi"))
        inner = self._matches(listed.join(partly, on="text", how="semi"), Collection.of(aligned))
        translations = pl.concat(
            rows.select("row", "role", "source", "original", matched="text_key")
            .join(texts["row", "text", "lang", "text_key", "size", "doubted"], on="row")
            .filter(pl.col("text_key") != pl.col("matched"), pl.col("size") > 0)
            for rows, texts in (
                (found.filter(is_most), sides),
                (inner.filter(pl.col("share") >= _OF_A_SENTENCE), searchable(aligned)),
            )
        )
        translations = translations.with_columns(
            original=pl.when(~pl.col("doubted")).then("original")
        )
        return self.plus(translations.sort("source", "original", "lang", "text"))

    def _matches(self, texts: pl.DataFrame, collection: Collection) -> pl.DataFrame:
        """Each `row`, `text_key` and `share` of a match, with the columns of the held text."""
        distinct = texts.select("text", "lang").unique().sort("lang", "text").with_row_index("n")
        found = [] if len(texts) else [passages(texts["text"], UNDETERMINED)]
        for (code,), rows in distinct.group_by("lang", maintain_order=True):
            numbered = pl.col("held") + pl.lit(rows["n"][0], pl.UInt32)
            found.append(passages(rows["text"], self._language(code)).with_columns(numbered))
        matched = matches(pl.concat(found), collection).rename({"held": "n"})
        return matched.join(distinct, on="n").join(texts, on=["text", "lang"])

    def _aligned(self, sides: pl.DataFrame) -> pl.DataFrame:
        """The sentences of those pairs whose sides have equally many, with a `row` for each two."""
        text = pl.col("text")
        divided = [
            rows.select("row", "lang", "doubted", text=sentences(text, self._language(code)))
            for (code,), rows in sides.group_by("lang")
        ]
        nothing = sides.clear().select("row", "lang", "doubted", pl.concat_list(text))
        even = pl.concat([nothing, *divided]).filter(text.list.len().n_unique().over("row") == 1)
        parts = even.with_columns(part=pl.int_ranges(text.list.len())).explode("text", "part")
        return parts.select(
            pl.struct("row", "part").rank("dense").alias("row"),
            text.str.strip_chars(),
            "lang",
            "doubted",
        )

    def _language(self, code: str) -> Language:
        return language(code, self.traits)


def barred(found: pl.DataFrame, splits: pl.Series) -> pl.DataFrame:
    """Those of the matches from `find` that bar a row from its split. A row with none has no bar."""
    return found.filter(
        pl.col("role").cast(_ROLES) < splits.gather(found["row"]).cast(pl.String).cast(_ROLES)
    )


def sides(pairs: pl.DataFrame) -> Collection:
    """Some pairs in memory as a collection. Both sides of a pair have its number as `row`."""
    return Collection.of(texts_of(pairs.with_row_index("row")))


def texts_of(pairs: pl.DataFrame) -> pl.DataFrame:
    """A row for each side of each pair, as `text` and `lang`, with what is known of the pair."""
    shared = [name for name in ("row", "role", "doubted") if name in pairs]
    return pl.concat(
        pairs.select(*shared, text=side, lang=f"{side}_lang") for side in ("src", "tgt")
    )


def texts_digest(texts: pl.DataFrame) -> str:
    """Stands for some held texts, in whatever order."""
    rows = texts.select(hashed(pl.concat_str(HELD.names(), separator="\t", ignore_nulls=True)))
    return digest(rows.to_series().unique().sum())
