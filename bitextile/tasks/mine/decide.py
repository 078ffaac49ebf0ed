"""How likely each candidate is to be a translation, and which are accepted."""

import polars as pl
from pydantic import Field

from bitextile.options import Options
from bitextile.tasks.mine import mixture
from bitextile.tasks.mine.margin import SIDES
from bitextile.tasks.mine.spans import covered
from bitextile.text import package_data


def _log_odds(column: str) -> pl.Expr:
    probability = pl.col(column).cast(pl.Float64).clip(1e-4, 1 - 1e-4)
    return (probability / (1 - probability)).log().alias(column)


def _above_usual(score: pl.Expr, prior: float = 0, weight: float = 1e-9) -> pl.Expr:
    """Centre a score on the direction's most probable pairs, since a weak language scores lower."""
    sure = pl.col("probability").cast(pl.Float64) ** 2 * pl.col("quality").is_not_null()
    return score - ((score * sure).sum() + prior * weight) / (sure.sum() + weight)


FEATURES = [
    pl.lit(1.0).alias("bias"),
    _log_odds("probability"),
    _above_usual(_log_odds("quality"), prior=4, weight=10),
    _above_usual(pl.col("similarity")),
]


class MiningOptions(Options):
    min_probability: float | None = Field(None, ge=0, le=1)
    """How likely a pair must be. By default from 0.6 to 0.85, as translations grow plentiful."""

    def threshold(self, pairs: pl.DataFrame) -> float:
        """The least probability. It rises with the share of candidates that are translations."""
        if self.min_probability is not None:
            return self.min_probability
        return 0.6 + 0.25 * float(pairs["probability"].sum()) / max(len(pairs), 1)


def weights() -> dict[str, dict[str, float]]:
    """What scripts/fit_mining.py fitted."""
    return package_data.load(__package__, "weights.json")


def estimated(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add each candidate's `probability`, from the search alone."""
    return mixture.with_probabilities(pairs, weights()["chance"])


def verified(pairs: pl.DataFrame) -> pl.DataFrame:
    """Update each pair's `probability` with its `quality`, where it has one."""
    terms = (feature * weights()["verified"][feature.meta.output_name()] for feature in FEATURES)
    probability = 1 / (1 + (-pl.sum_horizontal(terms, ignore_nulls=False)).exp())
    return pairs.with_columns(
        probability=probability.cast(pl.Float32).fill_null(pl.col("probability"))
    )


def accepted(pairs: pl.DataFrame, options: MiningOptions) -> pl.DataFrame:
    """Keep the pairs above the threshold. Of two that share a sentence, the likelier stays."""
    likely = pairs.filter(pl.col("probability") >= options.threshold(pairs))
    likely = likely.sort("probability", "similarity", "src_first", descending=True)
    for side in SIDES:
        rows = covered(likely, side).to_frame("row").with_row_index("pair").explode("row")
        beaten = rows.filter(~pl.col("row").is_first_distinct())["pair"]
        likely = likely.filter(~pl.int_range(pl.len()).is_in(beaten.cast(pl.Int64).implode()))
    return likely.sort("src_first")


def apart_from(pairs: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The pairs that share no sentence with any of the others."""
    for side in SIDES:
        taken = covered(others, side).explode().implode()
        pairs = pairs.filter(~covered(pairs, side).list.eval(pl.element().is_in(taken)).list.any())
    return pairs
