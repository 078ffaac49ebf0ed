"""`quality`: the calibrated probability that a pair's sides translate each other."""

from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from bitextile.tasks.score.features import FEATURES, MIRRORED
from bitextile.text.languages import LanguagePair

Floats = NDArray[np.float64]


class Network(BaseModel):
    """One hidden layer over the standardised features. scripts/fit_quality.py fits it."""

    mean: list[float]
    scale: list[float]
    hidden: list[list[float]]
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    def standardised(self, features: pl.DataFrame) -> tuple[Floats, Floats]:
        """The standardised features, as given and with the sides swapped, for a symmetric score."""
        one, other = (
            (features.select(n).to_numpy() - self.mean) / self.scale for n in (FEATURES, MIRRORED)
        )
        return one.clip(-5, 5), other.clip(-5, 5)

    def log_odds(self, features: pl.DataFrame) -> Floats:
        one, other = (
            np.tanh(x @ self.hidden + self.hidden_bias) for x in self.standardised(features)
        )
        return (one + other) / 2 @ self.output + self.output_bias


class Calibration(BaseModel):
    """A correction to the shipped network's log odds, from a user's verdicts."""

    weights: list[float] = Field(min_length=len(FEATURES) + 2, max_length=len(FEATURES) + 2)
    langs: tuple[str, str] | None = None
    """The tags of the language pair that was judged. Files of version 0.3 have none."""

    def is_for(self, langs: LanguagePair) -> bool:
        """Whether these may be its languages, in either order."""
        return self.langs is None or set(self.langs) == {lang.tag for lang in langs}


@cache
def network() -> Network:
    return Network.model_validate_json(files(__package__).joinpath("quality.json").read_bytes())


def design(features: pl.DataFrame) -> Floats:
    """A calibration's design matrix: the shipped log odds, a constant, and the features."""
    one, other = network().standardised(features)
    return np.column_stack([network().log_odds(features), np.ones(len(one)), (one + other) / 2])


def quality(features: pl.DataFrame, calibration: Calibration | None = None) -> Floats:
    if calibration:
        return scipy.special.expit(design(features) @ calibration.weights)
    return scipy.special.expit(network().log_odds(features))
