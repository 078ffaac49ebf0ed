"""Quality estimators that a user names: any regression model, or a Siamese one from `train-qe`."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bitextile.models.hub import locate


class Estimator(Protocol):
    def estimate(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A rating for each source and translation. Higher is better."""


@cache
def load(name: str) -> Estimator:
    from bitextile.models.transquest import TransQuest

    return TransQuest.open(locate(name).folder)
