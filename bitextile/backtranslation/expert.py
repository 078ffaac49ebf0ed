"""Training Bilingual Expert: a word predictor on bitext, and then a rater on human ratings."""

import shutil
from pathlib import Path

import polars as pl

from bitextile.backtranslation import training
from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, remove
from bitextile.models.expert import Expert
from bitextile.progress import note
from bitextile.text.hashing import digest, hashed
from bitextile.text.languages import LanguagePair
from bitextile.training.loop import LoopOptions
from bitextile.training.material import Material
from bitextile.training.objectives.expert import teach_rater
from bitextile.training.presets import TrainingOptions

_FEWEST_PAIRS = 20
_PAIRS_PER_DEV_PAIR, _MOST_DEV_PAIRS = 20, 500


def train(
    bitext: pl.DataFrame,
    rated: pl.DataFrame,
    langs: LanguagePair,
    output: Path,
    options: LoopOptions,
) -> None:
    # A predictor that had seen a post-edit would judge its translation differently from a new one.
    pairs = bitext["src", "tgt"].join(rated, on="src", how="anti").unique()
    if overlap := len(bitext.join(rated, on="src", how="semi")):
        note(f"Left out {overlap:,} pairs of the bitext whose source is also among the ratings.")
    if len(pairs) < _FEWEST_PAIRS:
        raise InputError(
            f"Bilingual Expert needs at least {_FEWEST_PAIRS} pairs beside those rated, and has "
            f"{len(pairs)}. It needs thousands to be of use."
        )
    pairs = pairs.sort(hashed(pl.col("src")), "tgt")
    dev_size = min(len(pairs) // _PAIRS_PER_DEV_PAIR, _MOST_DEV_PAIRS)
    material = Material({langs: pairs[dev_size:]})
    predictor = training.unfinished(output) / digest([material.identity, options.seed])
    if not predictor.exists():
        training_options = TrainingOptions(seed=options.seed)
        training.train(material, pairs[:dev_size], predictor, training_options, Recipe("expert"))
    expert = Expert.open(predictor)
    teach_rater(expert, rated, options)
    with atomically(output) as draft:
        shutil.copytree(predictor, draft)
        expert.save_rater(draft)
    remove(predictor.parent)
