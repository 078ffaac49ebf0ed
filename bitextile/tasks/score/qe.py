"""The default `qe`: a linear head on the same encoder pass, which estimates a human rating."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
from pydantic import BaseModel

from bitextile.models.encoding import Tokens
from bitextile.tasks.align.methods import Matrix
from bitextile.tasks.score.features import FEATURES


class Head(BaseModel):
    """scripts/fit_qe.py fits it."""

    validated: list[str]
    """The language pairs on which it was compared with human ratings."""
    bias: float
    weights: list[float]


@cache
def head() -> Head:
    return Head.model_validate_json(files(__package__).joinpath("qe.json").read_bytes())


def inputs(features: pl.DataFrame, tokens: Sequence[Sequence[Tokens]]) -> list[Matrix]:
    """The head's inputs: the features, and each side's mean token state.

    The sentence vectors add nothing to these, having been trained to ignore fluency.
    """
    means = [np.stack([_mean(text) for text in side]) for side in tokens]
    return [features.select(FEATURES).to_numpy(), *means]


def estimate(blocks: list[Matrix]) -> Matrix:
    return (np.hstack(blocks) @ np.array(head().weights) + head().bias).astype(np.float32)


def _mean(tokens: Tokens) -> Matrix:
    return tokens.states.sum(0, dtype=np.float32) / max(len(tokens.states), 1)
