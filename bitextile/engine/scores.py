"""Scores for pairs through the cache, so that a new threshold or calibration needs no encoder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from bitextile.engine.rows import RowStore
from bitextile.engine.vectors import Vectors
from bitextile.errors import InputError
from bitextile.models import estimator
from bitextile.models.encoding import Tokens
from bitextile.progress import Advance, note, unseen
from bitextile.tasks.align.links import LONGEST
from bitextile.tasks.score import features, qe, quality
from bitextile.text.hashing import PAIR_HASH
from bitextile.text.languages import LanguagePair, pair_name

MEASURABLE = pl.all_horizontal(pl.col("src", "tgt").str.len_chars().is_between(1, LONGEST))
"""Whether both sides of a pair have a length that the models can take."""

_CHUNK = 1_024  # Pairs whose token states are in memory at once.


class NamedEstimator(NamedTuple):
    """A model that the user has named for `qe`."""

    model: str
    turned: bool
    """Whether it was made for the other direction, and so reads `tgt` as the source."""

    @property
    def cache_key(self) -> object:
        return estimator.revision(self.model), self.turned


@dataclass(frozen=True)
class Scorer:
    """Scores the pairs of one direction."""

    langs: LanguagePair
    vectors: Vectors
    """LaBSE's, which the shipped models were fitted on."""
    calibration: quality.Calibration | None = None
    named: NamedEstimator | None = None

    @property
    def cache_key(self) -> object:
        named = self.named and self.named.cache_key
        if not readable(self.langs):
            return named
        return self._features_key, quality.network(), self.calibration, named

    @property
    def has_quality(self) -> bool:
        """Whether `quality` is a probability for these languages, and not just a ranking."""
        known = all(lang.known for lang in self.langs)
        return readable(self.langs) and (known or bool(self.calibration))

    def note_if_no_quality(self) -> None:
        if not self.has_quality:
            lang = next(lang for lang in self.langs if not (lang.known and lang.encoded))
            fix = " With `bitextile calibrate` they can have one." if readable(self.langs) else ""
            name = pair_name(self.langs)
            note(f"The encoder does not know {lang}, so {name} pairs get no quality.{fix}")

    def scored(self, pairs: pl.DataFrame, wanted: pl.Expr, advance: Advance) -> pl.DataFrame:
        """Fill in the scores of the `wanted` pairs, as far as they are valid for these languages."""
        pairs = self.ranked(pairs, wanted, advance)
        if not self.has_quality:
            pairs = pairs.with_columns(**dict.fromkeys(["quality", "qe"], pl.lit(None, pl.Float32)))
        if self.named:
            rows = pairs.select(pl.when(wanted).then(pl.col("src", "tgt")))
            pairs = pairs.with_columns(qe=self.estimates(rows))
        return pairs

    def ranked(self, pairs: pl.DataFrame, wanted: pl.Expr, advance: Advance) -> pl.DataFrame:
        """Fill in all the scores of the `wanted` pairs, even those that serve only to rank them."""
        rows = pairs.with_row_index("row").filter(wanted, MEASURABLE)
        if rows.is_empty() or not readable(self.langs):
            return pairs
        measures = self.measures(rows, advance)
        scores = measures.select(
            rows["row"],
            # A mined pair keeps the cosine that it was found by.
            rows["similarity"].fill_null(measures["similarity"]),
            "coverage",
            quality=quality.quality(measures, self.calibration).astype("float32"),
            qe="qe",
        )
        return pairs.with_row_index("row").update(scores, on="row").drop("row")

    def measures(self, pairs: pl.DataFrame, advance: Advance = unseen) -> pl.DataFrame:
        """The features and default `qe` of one or more pairs."""

        def compute(chunk: pl.DataFrame) -> pl.DataFrame:
            measured, tokens = self.encoded(chunk, advance)
            return measured.with_columns(qe=qe.estimate(qe.inputs(measured, tokens)))

        return _through(self._store(self._features_key), pairs, compute, advance)

    def encoded(
        self, pairs: pl.DataFrame, advance: Advance = unseen
    ) -> tuple[pl.DataFrame, list[list[Tokens]]]:
        """The features of some pairs, with the token states of both sides."""
        texts, count = pl.concat([pairs["src"], pairs["tgt"]]), len(pairs)
        states, units = self.vectors.tokens(texts, advance), self.vectors.unit(texts)
        tokens, vectors = [states[:count], states[count:]], [units[:count], units[count:]]
        return features.features(pairs, self.langs, tokens, vectors), tokens

    def estimates(self, pairs: pl.DataFrame, advance: Advance = unseen) -> pl.Series:
        """Each measurable pair's `qe`, from the named estimator if there is one."""
        named, rows = self.named, pairs.with_row_index("row").filter(MEASURABLE)
        estimates = pl.repeat(None, len(pairs), dtype=pl.Float32, eager=True).alias("qe")
        if rows.is_empty():
            return estimates
        if not named:
            return estimates.scatter(rows["row"], self.measures(rows, advance)["qe"])

        def compute(chunk: pl.DataFrame) -> pl.DataFrame:
            sides = ["tgt", "src"] if named.turned else ["src", "tgt"]
            ratings = estimator.load(named.model).estimate(chunk[sides].rows())
            advance(2 * len(chunk))
            return pl.DataFrame({"qe": ratings})

        rated = _through(self._store(named.cache_key), rows, compute, advance)
        return estimates.scatter(rows["row"], rated["qe"])

    def judge(self) -> estimator.Judge:
        """`estimates` as a reward for training. Raise if they mean nothing for these languages."""
        if not (self.named or self.has_quality):
            raise InputError(
                f"The default estimator does not know {pair_name(self.langs)}. "
                "Train one with: bitextile train-qe --architecture expert"
            )
        return estimator.Judge(self.estimates, self.cache_key)

    def stores(self) -> list[RowStore]:
        """The stores that it reads and writes."""
        named = [self._store(self.named.cache_key)] if self.named else []
        if not readable(self.langs):
            return named
        return [self.vectors.store, self._store(self._features_key), *named]

    @property
    def _features_key(self) -> object:
        traits = [lang.model_dump(exclude={"code"}) for lang in self.langs]
        return self.vectors.identity, features.VERSION, qe.head(), traits

    def _store(self, model: object) -> RowStore:
        return self.vectors.cache.rows("scores", model)


def readable(langs: LanguagePair) -> bool:
    """Whether the encoder can read the scripts of both languages."""
    return all(lang.encoded for lang in langs)


def _through(
    store: RowStore,
    pairs: pl.DataFrame,
    compute: Callable[[pl.DataFrame], pl.DataFrame],
    advance: Advance,
) -> pl.DataFrame:
    """Each pair's stored row, computed first if it is new. Progress is in sides, two for a pair."""
    rows = pairs.select("src", "tgt", hash=PAIR_HASH)
    missing = store.missing(rows)
    advance(2 * (len(rows) - len(missing)))
    for chunk in missing.iter_slices(_CHUNK):
        store.add(compute(chunk).with_columns(chunk["hash"]))
    return store.get(rows["hash"]).drop("hash")
