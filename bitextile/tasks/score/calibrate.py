"""Fitting `quality` to a user's verdicts."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from bitextile.errors import InputError
from bitextile.tasks.score.quality import Calibration, Floats, design
from bitextile.text.languages import LanguagePair

_FEWEST = 10
_FOLDS = 10
_THRESHOLDS = np.arange(1, 10) / 10
# A few hundred verdicts can settle the slope and the constant, but only nudge each feature.
_PENALTY, _FEATURE_PENALTY = 0.5, 20.0


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    table: pl.DataFrame
    """Precision and recall by threshold, before and after calibration, cross-validated."""


def has_both(good: pl.Series) -> bool:
    return min(good.sum(), (~good).sum()) >= _FEWEST


def check_verdicts(good: pl.Series) -> None:
    if not has_both(good):
        raise InputError(
            f"There are {good.sum()} good and {(~good).sum()} bad verdicts. "
            f"Give at least {_FEWEST} of each, and if you can a few hundred in all."
        )


def calibrate(
    features: pl.DataFrame, good: pl.Series, langs: LanguagePair | None = None
) -> Calibrated:
    """Fit a calibration for a language pair to whether each of its pairs is `good`."""
    x, y = design(features), good.to_numpy()
    folds = np.argsort(y, kind="stable").argsort() % _FOLDS
    after = np.empty(len(y))
    for fold in range(_FOLDS):
        held_out = folds == fold
        after[held_out] = scipy.special.expit(x[held_out] @ _fit(x[~held_out], y[~held_out]))
    columns = {"threshold": _THRESHOLDS}
    for name, scores in (("before", scipy.special.expit(x[:, 0])), ("after", after)):
        kept = scores >= _THRESHOLDS[:, None]
        right = (kept & y).sum(1)
        columns[f"precision {name}"] = np.where(right, right / kept.sum(1).clip(1), 0)
        columns[f"recall {name}"] = right / y.sum()
    tags = langs and (langs[0].tag, langs[1].tag)
    fitted = Calibration(weights=_fit(x, y).round(4).tolist(), langs=tags)
    return Calibrated(fitted, pl.DataFrame(columns))


def _fit(x: Floats, y: Floats) -> Floats:
    """Logistic regression, with an L2 penalty on the distance from the shipped model."""
    shipped = np.eye(x.shape[1])[0]
    penalty = np.where(np.arange(x.shape[1]) < 2, _PENALTY, _FEATURE_PENALTY)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, moved = x @ weights, weights - shipped
        total = (np.logaddexp(0, odds) - y * odds).sum() + penalty @ moved**2 / 2
        return total, x.T @ (scipy.special.expit(odds) - y) + penalty * moved

    return scipy.optimize.minimize(loss, shipped, jac=True, method="L-BFGS-B").x
