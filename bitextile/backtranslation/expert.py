"""From bitext and ratings to a Bilingual Expert's folder."""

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

_FEWEST = 20
_DEV_SHARE, _MOST_DEV = 20, 500


def train(
    bitext: pl.DataFrame,
    rated: pl.DataFrame,
    langs: LanguagePair,
    output: Path,
    options: LoopOptions,
) -> None:
    # A predictor that had seen a post-edit would read its translation unlike any new one.
    pairs = bitext["src", "tgt"].join(rated, on="src", how="anti").unique()
    if seen := len(bitext.join(rated, on="src", how="semi")):
        note(f"Left out {seen:,} pairs of the bitext whose source is also among the ratings.")
    if len(pairs) < _FEWEST:
        raise InputError(
            f"Bilingual Expert needs at least {_FEWEST} pairs beside those rated, and has "
            f"{len(pairs)}. It needs thousands to be of use."
        )
    pairs = pairs.sort(hashed(pl.col("src")), "tgt")
    held = min(len(pairs) // _DEV_SHARE, _MOST_DEV)
    material = Material({langs: pairs[held:]})
    unfinished = output.with_name(f"{output.name}.unfinished")
    predictor = unfinished / digest([material.identity, options.seed])
    if not predictor.exists():
        own = TrainingOptions(seed=options.seed)
        training.train(material, pairs[:held], predictor, own, Recipe("expert"))
    expert = Expert.open(predictor)
    teach_rater(expert, rated, options)
    with atomically(output) as draft:
        shutil.copytree(predictor, draft)
        expert.save_rater(draft)
    remove(unfinished)
