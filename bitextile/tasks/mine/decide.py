"""Which candidates are translations.

No fixed margin serves both dense and sparse overlap: a margin that is ample where most sentences
have a translation is mostly reached by chance where few do. So the scores give a likelihood ratio,
and the share of true pairs is estimated from the candidates at hand (Saerens et al. 2002).
"""

import json
from importlib.resources import files

import numpy as np
import polars as pl
from pydantic import Field
from scipy.special import expit, logit

from bitextile.options import Options
from bitextile.tasks.mine.margin import SIDES
from bitextile.tasks.mine.spans import covered

FEATURES = ("lead", "centred", "mismatch", "scarcity")
_ROUNDS = 200


class MiningOptions(Options):
    min_probability: float = Field(0.8, ge=0, le=1)
    """How likely a candidate must be to be a translation."""


def with_probabilities(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add each candidate's `probability` of being a translation."""
    weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    evidence = pairs.select(FEATURES).to_numpy() @ [weights[name] for name in FEATURES]
    evidence += weights["bias"]
    share = 0.5
    for _ in range(_ROUNDS):
        share = (expit(evidence + logit(share)).sum() + 0.5) / (len(pairs) + 1)
    return pairs.with_columns(probability=expit(evidence + logit(share)).astype(np.float32))


def accepted(pairs: pl.DataFrame, options: MiningOptions) -> pl.DataFrame:
    """The likely pairs, of which no two share a sentence."""
    likely = pairs.filter(pl.col("probability") >= options.min_probability)
    likely = likely.sort("margin", "src_first", descending=True)
    for side in SIDES:
        rows = covered(likely, side).to_frame("row").with_row_index("pair").explode("row")
        beaten = rows.filter(~pl.col("row").is_first_distinct())["pair"]
        likely = likely.filter(~pl.int_range(pl.len()).is_in(beaten.cast(pl.Int64).implode()))
    return likely.sort("src_first")
