"""A mixture model of translations and chance matches, fitted to each direction's candidates.

No fixed margin serves both dense and sparse overlap, or both a language that the encoder knows and
one that it barely does. But chance looks much the same everywhere, once leads are measured against
those of second-best neighbours. What stands out from it is learned from each direction's own
candidates, by expectation maximisation.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

# A candidate's lead, in units in which translations score from about 4 to 13. The constants here
# were chosen on the data that scripts/fit_mining.py makes.
STANDING = pl.col("lead") / (0.045 * pl.col("spread")).sqrt() - 3 * (pl.col("mismatch") - 0.15)
_WIDTH = 2.4
_USUAL_STRENGTH, _LEAST_STRENGTH = 8.0, 4.5
_ROUNDS = 60


def with_probabilities(pairs: pl.DataFrame, chance: Mapping[str, float]) -> pl.DataFrame:
    """Add each candidate's `probability` of being a translation."""
    standing = pairs.select(STANDING).to_series().to_numpy().astype(np.float64)
    share, strength = 0.3, _USUAL_STRENGTH
    for _ in range(_ROUNDS):
        # Past this point chance's long tail would overtake, as if a pair could be too good.
        clipped = standing.clip(0, strength + _WIDTH**2 / chance["tail"])
        log_true = -(((clipped - strength) / _WIDTH) ** 2) / 2 - np.log(_WIDTH * np.sqrt(2 * np.pi))
        probability = scipy.special.expit(
            log_true - _log_chance(clipped, **chance) + scipy.special.logit(share)
        )
        expected = probability.sum()
        share = (expected + 0.5) / (len(pairs) + 1)
        strength = max(
            (probability @ standing + 2 * _USUAL_STRENGTH) / (expected + 2), _LEAST_STRENGTH
        )
    return pairs.with_columns(probability=probability.astype(np.float32))


def _log_chance(
    x: NDArray[np.float64], centre: float, width: float, tail: float
) -> NDArray[np.float64]:
    """The log density of a normal distribution with an exponential tail."""
    z = (x - centre) / width
    return (
        scipy.special.log_ndtr(z - width / tail)
        + (width / tail) ** 2 / 2
        - (x - centre) / tail
        - np.log(tail)
    )
