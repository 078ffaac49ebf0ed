"""Scores for pairs through the cache, so that a new threshold or calibration needs no encoder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl
from pydantic import ValidationError

from bitextile.engine.rows import RowStore
from bitextile.engine.vectors import Vectors
from bitextile.errors import InputError
from bitextile.models import estimator
from bitextile.models.encoder import Tokens
from bitextile.progress import Advance, note, unseen
from bitextile.tasks.align.links import LONGEST
from bitextile.tasks.score import features, qe, quality
from bitextile.text.hashing import PAIR_HASH
from bitextile.text.languages import LanguagePair, for_direction, named_pair, pair_name

_CHUNK = 1_024  # Pairs whose token states are in memory at once.


class Named(NamedTuple):
    """An estimator, as it serves one direction."""

    model: str
    turned: bool
    """Whether it was made for the other direction, and so reads `tgt` as the source."""

    @property
    def key(self) -> object:
        return estimator.revision(self.model), self.turned


@dataclass(frozen=True)
class Scorer:
    vectors: Vectors
    """LaBSE's, which the shipped models were fitted on."""
    calibration_files: Mapping[str, Path] = field(default_factory=dict)
    """By language pair. A file that is named for none stands under the empty name."""
    estimators: Mapping[str, str] = field(default_factory=dict)
    single_pair: bool = False
    """Whether it serves a command on files, whose one language pair a calibration must fit."""
    fitted: quality.Calibration | None = None
    """From annotators' verdicts on a language pair that has no file."""

    @cached_property
    def calibrations(self) -> dict[str, quality.Calibration]:
        """What each of `calibration_files` holds."""
        return {name: _read_calibration(file) for name, file in self.calibration_files.items()}

    def calibration(self, langs: LanguagePair) -> quality.Calibration | None:
        """A language pair's own, in either direction. Without one, the shipped model stands."""
        name = self.calibration_name(langs)
        if name is not None:
            return self.calibrations[name]
        return self.fitted if self.fitted and self.fitted.is_for(langs) else None

    def calibration_name(self, langs: LanguagePair) -> str | None:
        """Which of `calibration_files` applies to a language pair."""
        for name, calibration in self.calibrations.items():
            if named_pair(name, [langs, langs[::-1]]) or (self.single_pair and not name):
                self._require_fit(name, [langs])
                return name
            if not name and calibration.is_for(langs):
                return name
        return None

    def check_calibrations(self, pairs: Sequence[LanguagePair]) -> None:
        """Raise unless each file is for exactly one of a workspace's language pairs."""
        for name in self.calibrations if pairs else ():
            named = [own for own in pairs if not name or named_pair(name, [own, own[::-1]])]
            if not named:
                raise InputError(
                    f"scoring.calibration.{name} is none of the workspace's language pairs.\n"
                    f"Name one of: {', '.join(map(pair_name, pairs))}."
                )
            self._require_fit(name, named)

    def _require_fit(self, name: str, pairs: Sequence[LanguagePair]) -> None:
        calibration, file = self.calibrations[name], self.calibration_files[name]
        fitting = [langs for langs in pairs if calibration.is_for(langs)]
        if not fitting:
            raise InputError(
                f"{file} was fitted to {'-'.join(calibration.langs or ())}, and says nothing of "
                f"{' or '.join(map(pair_name, pairs))}.\n"
                "Leave it out, or make one for these languages with: bitextile calibrate"
            )
        if len(fitting) > 1:
            raise InputError(
                f"{file} does not record which language pair it was fitted to.\nUnder [scoring], "
                f'name it for its own, as in: calibration = {{ {pair_name(pairs[0])} = "FILE" }}'
            )

    def named(self, langs: LanguagePair) -> Named | None:
        own = for_direction(self.estimators, langs) or self.estimators.get("")
        if not (model := own or for_direction(self.estimators, langs[::-1])):
            return None
        known, tags = estimator.languages(model), (langs[0].tag, langs[1].tag)
        if known and set(known) != set(tags):
            raise InputError(
                f"{model} rates only {'-'.join(known)}, and not {pair_name(langs)}. Under [scoring], "
                f'name it for that alone: estimator = {{ {"-".join(known)} = "FOLDER" }}'
            )
        return Named(model, known != tags if known else not own)

    def key(self, langs: LanguagePair) -> object:
        """All that a language pair's scores depend on."""
        named = (own := self.named(langs)) and own.key
        if not readable(langs):
            return named
        return self._measuring(langs), quality.network(), self.calibration(langs), named

    def rates(self, langs: LanguagePair) -> bool:
        """Whether `quality` means anything for these languages, beyond ranking their pairs."""
        calibrated = bool(self.calibration(langs))
        return readable(langs) and (calibrated or all(lang.known for lang in langs))

    def scored(
        self, pairs: pl.DataFrame, wanted: pl.Expr, langs: LanguagePair, advance: Advance
    ) -> pl.DataFrame:
        """Pairs with those scores of the `wanted` ones that hold for their languages."""
        pairs = self.ranked(pairs, wanted, langs, advance)
        if not self.rates(langs):
            pairs = pairs.with_columns(**dict.fromkeys(["quality", "qe"], pl.lit(None, pl.Float32)))
        if self.named(langs):
            rows = pairs.select(pl.when(wanted).then(pl.col("src", "tgt")))
            pairs = pairs.with_columns(qe=self.estimates(rows, langs))
        return pairs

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
            quality=quality.quality(measures, self.calibration(langs)).astype("float32"),
            qe="qe",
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
        """Each measurable pair's `qe`, from the named estimator if there is one."""
        named, rows = self.named(langs), pairs.with_row_index("row").filter(MEASURABLE)
        found = pl.repeat(None, len(pairs), dtype=pl.Float32, eager=True).alias("qe")
        if rows.is_empty():
            return found
        if not named:
            return found.scatter(rows["row"], self.measures(rows, langs, advance)["qe"])

        def compute(chunk: pl.DataFrame, advance: Advance) -> pl.DataFrame:
            sides = ["tgt", "src"] if named.turned else ["src", "tgt"]
            ratings = estimator.load(named.model).estimate(chunk[sides].rows())
            advance(2 * len(chunk))
            return pl.DataFrame({"qe": ratings})

        own = _through(self._store(named.key), rows, compute, advance)
        return found.scatter(rows["row"], own["qe"])

    def judge(self, langs: LanguagePair) -> estimator.Judge:
        """`estimates` for a direction, where they mean something."""
        if not (self.named(langs) or self.rates(langs)):
            raise InputError(
                f"The default estimator does not know {pair_name(langs)}. "
                "Train one with: bitextile train-qe --architecture expert"
            )
        return estimator.Judge(lambda pairs: self.estimates(pairs, langs), self.key(langs))

    def stores(self, langs: LanguagePair) -> list[RowStore]:
        """Those that a language pair's scores are in."""
        named = [own.key] if (own := self.named(langs)) else []
        return [self.vectors.store, *map(self._store, (self._measuring(langs), *named))]

    def _store(self, model: object) -> RowStore:
        return self.vectors.cache.rows("scores", model)


MEASURABLE = pl.all_horizontal(pl.col("src", "tgt").str.len_chars().is_between(1, LONGEST))


def readable(langs: LanguagePair) -> bool:
    return all(lang.encoded for lang in langs)


def _read_calibration(file: Path) -> quality.Calibration:
    try:
        return quality.Calibration.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"{file} is no calibration. Make one with: bitextile calibrate") from None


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
