"""Quality estimators that a user names: any regression model, or one from `train-qe`."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.models import hub


class Estimator(Protocol):
    def estimate(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A rating for each source and translation. Higher is better."""


class Judge(NamedTuple):
    """A quality estimator bound to one translation direction."""

    estimate: Callable[[pl.DataFrame], pl.Series]
    """The `qe` of each `src` and `tgt`."""
    key: object = None
    """Identifies the estimator in cache keys."""


def languages(name: str) -> tuple[str, str] | None:
    """The tags of the one direction that a Bilingual Expert knows. Other estimators have none."""
    if hub.kind(name) != hub.EXPERT:
        return None
    config = hub.settings_in(Path(name, "tokenizer_config.json"))
    return config["source_lang"], config["target_lang"]


def revision(name: str) -> str:
    if languages(name):
        return hub.revision(name, Path(name), hub.FILES)
    return hub.locate(name).revision


@cache
def load(name: str) -> Estimator:
    if languages(name):
        from bitextile.models.expert import Expert

        return Expert.open(Path(name))
    from bitextile.models.transquest import TransQuest

    return TransQuest.open(hub.locate(name).folder)
