"""Ratings of translations, and how well an estimator agrees with them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.text.languages import Language
from bitextile.text.words import words


@dataclass(frozen=True)
class Agreement:
    pearson: float
    mae: float
    rmse: float
    bias: float
    """The correlation that is left when the sources are shuffled. Near 0 is good."""


def agreement(
    rated: pl.DataFrame, estimate: Callable[[pl.DataFrame], NDArray[np.float32]]
) -> Agreement:
    """Compare an estimator with the `rating` of each `src` and `tgt`."""
    ratings, estimates = rated["rating"].to_numpy(), estimate(rated)
    # One cycle through all the rows, so that no source stays with its translation.
    cycle = np.random.default_rng(0).permutation(len(rated))
    shuffled = rated.with_columns(src=rated["src"][np.roll(cycle, 1)[cycle.argsort()]])
    errors = estimates - ratings
    return Agreement(
        pearson=float(np.corrcoef(estimates, ratings)[0, 1]),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt((errors**2).mean())),
        bias=float(np.corrcoef(estimate(shuffled), ratings)[0, 1]),
    )


def hter(translations: pl.Series, post_edits: pl.Series, lang: Language) -> pl.Series:
    """The share of each post-edit's words that had to be edited, at most 1."""
    from sacrebleu.metrics.ter import TER

    metric = TER()
    texts = (words(side, lang).list.join(" ") for side in (translations, post_edits))
    rates = [metric.sentence_score(text, [edit]).score for text, edit in zip(*texts, strict=True)]
    return (pl.Series(rates, dtype=pl.Float64) / 100).clip(0, 1)
