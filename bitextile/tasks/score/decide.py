"""The one step that turns scores into reasons. A score that was not measured rejects nothing."""

import polars as pl
from pydantic import Field

from bitextile.options import Options
from bitextile.schemas.tables import PRIVATE, with_reasons
from bitextile.tasks.rules.registry import Thresholds

# Each score that can reject a pair, with that reason and the option that holds its threshold.
THRESHOLDS = {
    "quality": ("low_quality", "min_quality"),
    "coverage": ("low_alignment", "min_coverage"),
    "qe": ("low_qe", "min_qe"),
}
_ON_SCORES = pl.element().is_in([reason for reason, _ in THRESHOLDS.values()])
BY_SCORES_ALONE = pl.col("reasons").list.eval(_ON_SCORES).list.all()
"""Whether a pair has no reason but those that its scores give."""


class ScoringOptions(Options):
    calibration: str | dict[str, str] | None = None
    """A file from `bitextile calibrate`, for its own language pair, or one for each named pair."""
    estimator: str | dict[str, str] | None = None
    """A model's hub name or folder in place of the shipped `qe`, or one for each named direction."""
    best_words: int | None = Field(None, gt=0)
    """Keep only the best pairs of each language pair, up to this many words of its first language."""

    @property
    def estimators(self) -> dict[str, str]:
        """By direction. One for all of them stands under the empty name."""
        return _by_name(self.estimator)

    @property
    def calibrations(self) -> dict[str, str]:
        """By language pair. A file that is named for none stands under the empty name."""
        return _by_name(self.calibration or None)


def _by_name(given: str | dict[str, str] | None) -> dict[str, str]:
    return {"": given} if isinstance(given, str) else given or {}


def decide(pairs: pl.DataFrame, options: Thresholds) -> pl.DataFrame:
    # A mined pair has been judged against its rivals, which says more than its quality alone.
    given = pl.col("origin") != "mined"
    checks = {
        "low_quality": given & (pl.col("quality") < options.min_quality),
        "low_alignment": pl.col("quality").is_not_null()
        & (pl.col("coverage") < options.min_coverage),
        "low_qe": pl.col("qe") < pl.lit(options.min_qe, pl.Float32),
    }
    return with_reasons(pairs, {name: c for name, c in checks.items() if name not in options.off})


def overruled(pairs: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Apply human verdicts. A `good` pair loses all its reasons except those of privacy.

    A bad verdict also falls on the pair's near duplicates, unless one of them was judged good.
    """
    good = pl.col("id").is_in(verdicts.filter(good=True)["id"].implode())
    bad = ~good & pl.col("repeat_key").is_in(verdicts.filter(good=False)["repeat_key"].implode())
    private = pl.col("reasons").list.filter(pl.element().is_in(PRIVATE))
    pairs = pairs.with_columns(reasons=pl.when(good).then(private).otherwise("reasons"))
    return with_reasons(pairs, {"verdict": bad})


def over_budget(pairs: pl.DataFrame, words: int) -> pl.DataFrame:
    """Flag the `kept` pairs that fall outside a budget of `words` words, best pairs first."""
    ranked = pairs.with_row_index("row").sort(
        "quality", descending=True, nulls_last=True, maintain_order=True
    )
    spent = (pl.col("words").cast(pl.Int64) * pl.col("kept")).cum_sum()
    return (
        ranked.select("row", over_budget=pl.col("kept") & (spent > words)).sort("row").drop("row")
    )
