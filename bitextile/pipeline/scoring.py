"""Scores for pairs through the cache, so that a new threshold or calibration needs no encoder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from bitextile.errors import InputError
from bitextile.models import estimator
from bitextile.models.encoder import Tokens
from bitextile.models.hub import locate
from bitextile.pipeline.vectors import Vectors
from bitextile.progress import Advance, note, unseen
from bitextile.storage.rows import RowStore
from bitextile.tasks.align.links import LONGEST
from bitextile.tasks.score import features, qe, quality
from bitextile.text.hashing import hashed
from bitextile.text.languages import LanguagePair, pair_name

_CHUNK = 1_024  # Pairs whose token states are in memory at once.


@dataclass(frozen=True)
class Scorer:
    vectors: Vectors
    """LaBSE's, which the shipped models were fitted on."""
    calibration_file: Path | None = None
    estimator: str | None = None
    fitted: quality.Calibration | None = None
    """From annotators' verdicts, where no file is named."""

    @cached_property
    def calibration(self) -> quality.Calibration | None:
        if not self.calibration_file:
            return self.fitted
        try:
            return quality.Calibration.model_validate_json(self.calibration_file.read_bytes())
        except (OSError, ValidationError):
            raise InputError(
                f"{self.calibration_file} is no calibration. Make one with: bitextile calibrate"
            ) from None

    def key(self, langs: LanguagePair) -> object:
        """All that a language pair's scores depend on."""
        if not readable(langs):
            return None
        named = self.estimator and locate(self.estimator).revision
        return self._measuring(langs), quality.network(), self.calibration, named

    def rates(self, langs: LanguagePair) -> bool:
        """Whether `quality` means anything for these languages, beyond ranking their pairs."""
        return readable(langs) and (all(lang.known for lang in langs) or bool(self.calibration))

    def scored(
        self, pairs: pl.DataFrame, wanted: pl.Expr, langs: LanguagePair, advance: Advance
    ) -> pl.DataFrame:
        """Pairs with those scores of the `wanted` ones that hold for their languages."""
        pairs = self.ranked(pairs, wanted, langs, advance)
        if self.rates(langs):
            return pairs
        unfounded = ["quality"] if self.estimator else ["quality", "qe"]
        return pairs.with_columns(**dict.fromkeys(unfounded, pl.lit(None, pl.Float32)))

    def ranked(
        self, pairs: pl.DataFrame, wanted: pl.Expr, langs: LanguagePair, advance: Advance
    ) -> pl.DataFrame:
        """Pairs with all the scores of the `wanted` ones, where the encoder can read them."""
        rows = pairs.with_row_index("row").filter(wanted, MEASURABLE)
        if rows.is_empty() or not readable(langs):
            return pairs
        measures = self.measures(rows, langs, advance)
        scores = measures.select(
            rows["row"],
            # A mined pair keeps the cosine that it was found by.
            rows["similarity"].fill_null(measures["similarity"]),
            "coverage",
            quality=quality.quality(measures, self.calibration).astype("float32"),
            qe=self.estimates(rows, langs) if self.estimator else "qe",
        )
        return pairs.with_row_index("row").update(scores, on="row").drop("row")

    def measures(
        self, pairs: pl.DataFrame, langs: LanguagePair, advance: Advance = unseen
    ) -> pl.DataFrame:
        """The features and default `qe` of one or more pairs."""

        def compute(chunk: pl.DataFrame, advance: Advance) -> pl.DataFrame:
            found, tokens = self.encoded(chunk, langs, advance)
            return found.with_columns(qe=qe.estimate(qe.inputs(found, tokens)))

        return _through(self._store(self._measuring(langs)), pairs, compute, advance)

    def encoded(
        self, pairs: pl.DataFrame, langs: LanguagePair, advance: Advance = unseen
    ) -> tuple[pl.DataFrame, list[list[Tokens]]]:
        """The features of some pairs, with the token states of both sides."""
        texts, count = pl.concat([pairs["src"], pairs["tgt"]]), len(pairs)
        states, units = self.vectors.tokens(texts, advance), self.vectors.unit(texts)
        tokens, vectors = [states[:count], states[count:]], [units[:count], units[count:]]
        return features.features(pairs, langs, tokens, vectors), tokens

    def _measuring(self, langs: LanguagePair) -> object:
        traits = [lang.model_dump(exclude={"code"}) for lang in langs]
        return self.vectors.identity, features.VERSION, qe.head(), traits

    def estimates(
        self, pairs: pl.DataFrame, langs: LanguagePair, advance: Advance = unseen
    ) -> pl.Series:
        """Each pair's `qe`, from the named estimator if there is one."""
        if not (name := self.estimator):
            return self.measures(pairs, langs, advance)["qe"]

        def compute(chunk: pl.DataFrame, advance: Advance) -> pl.DataFrame:
            ratings = estimator.load(name).estimate(chunk["src", "tgt"].rows())
            advance(2 * len(chunk))
            return pl.DataFrame({"qe": ratings})

        return _through(self._store(locate(name).revision), pairs, compute, advance)["qe"]

    def stores(self, langs: LanguagePair) -> list[RowStore]:
        """Those that a language pair's scores are in."""
        named = [locate(self.estimator).revision] if self.estimator else []
        return [self.vectors.store, *map(self._store, (self._measuring(langs), *named))]

    def _store(self, model: object) -> RowStore:
        return self.vectors.cache.rows("scores", model)


PAIR_HASH = hashed(pl.concat_str("src", "tgt", separator="\t"))
MEASURABLE = pl.all_horizontal(pl.col("src", "tgt").str.len_chars().is_between(1, LONGEST))


def readable(langs: LanguagePair) -> bool:
    return all(lang.encoded for lang in langs)


def _through(
    store: RowStore,
    pairs: pl.DataFrame,
    compute: Callable[[pl.DataFrame, Advance], pl.DataFrame],
    advance: Advance,
) -> pl.DataFrame:
    """Each pair's stored row, computed first if it is new. Progress is in sides, two for a pair."""
    rows = pairs.select("src", "tgt", hash=PAIR_HASH)
    missing = store.missing(rows)
    advance(2 * (len(rows) - len(missing)))
    for chunk in missing.iter_slices(_CHUNK):
        store.add(compute(chunk, advance).with_columns(chunk["hash"]))
    return store.get(rows["hash"]).drop("hash")


def explain_unrated(scorer: Scorer, langs: LanguagePair) -> None:
    if scorer.rates(langs):
        return
    lang = next(lang for lang in langs if not (lang.known and lang.encoded))
    remedy = " With `bitextile calibrate` they can have one." if readable(langs) else ""
    note(f"The encoder does not know {lang}, so {pair_name(langs)} pairs get no quality.{remedy}")
