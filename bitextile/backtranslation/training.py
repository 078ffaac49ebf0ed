"""From pairs to a translator's folder."""

import time
from dataclasses import replace
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, remove
from bitextile.models import translate as translators
from bitextile.models.translate import conversion
from bitextile.models.translate.pieces import END
from bitextile.progress import Status, duration, note, progress
from bitextile.text.hashing import digest
from bitextile.text.languages import LanguagePair, pair_name
from bitextile.training.material import Material
from bitextile.training.presets import TrainingOptions

_RECORD = "training.json"
_DEV_PAIRS = 2_000


class Trained(BaseModel):
    """A model's training.json."""

    langs: tuple[str, str]
    objective: str = Recipe.objective
    pairs: int
    parameters: int
    steps: int
    dev_losses: list[float]
    options: TrainingOptions
    pretrained: bool = False
    """Whether it must be fine-tuned before it can translate."""


def train(
    material: Material,
    dev: pl.DataFrame,
    output: Path,
    options: TrainingOptions,
    recipe: Recipe,
) -> Trained:
    """A run that was stopped goes on from its last look at the dev set."""
    from bitextile.backtranslation.initial_weights import start
    from bitextile.training import batches, translation
    from bitextile.training.objectives import OBJECTIVES

    langs, dev = material.langs, dev.head(_DEV_PAIRS)
    network, pieces, preset = start(material, options, recipe)
    if teacher := recipe.teacher:
        pairs = {way: _distilled(rows, teacher, way) for way, rows in material.pairs.items()}
        material, dev = replace(material, pairs=pairs), _distilled(dev, teacher, langs)
    objective = OBJECTIVES[recipe.objective](recipe.objective, material, dev, pieces, options)
    first = objective.corpus(0)
    if not (first.tokens and objective.dev.tokens):
        raise InputError(f"No pair is within {batches.LONGEST} tokens. Split them into sentences.")
    if long := len(first.src.lengths) - len(first.rows):
        note(f"Left out {long:,} pairs that are longer than {batches.LONGEST} tokens.")
    label = f"Training {pair_name(langs) if all(pieces.langs) else ', '.join(pieces.languages)}"
    label += f" by {recipe.objective}" * (recipe.objective != Recipe.objective)
    parameters = sum(own.numel() for own in network.parameters())
    note(f"{label}: {len(first.rows):,} pairs, {parameters / 1e6:.1f} million parameters")
    unfinished = output.with_name(f"{output.name}.unfinished")
    parent = recipe.parent and conversion.locate(recipe.parent).revision
    begun = pieces.ids, preset, recipe.objective, parent, recipe.word_vectors
    data = material.identity, Material({langs: dev}).identity
    checkpoint = unfinished / f"{digest([data, options, begun])}.pt"
    if checkpoint.exists():
        note(f"{label}: resuming from {unfinished}")
    with Status() as status:

        def report(epoch: float, state: translation.State) -> None:
            loss = f", dev loss {state.losses[-1]:.3f}" if state.losses else ""
            spent = duration(time.monotonic() - status.started)
            status.show(label, f"epoch {epoch:.1f}{loss}, {spent} so far")

        state = translation.fit(network, objective, first, preset, checkpoint, report)
    record = Trained(
        langs=(langs[0].code, langs[1].code),
        objective=recipe.objective,
        pairs=len(first.rows),
        parameters=parameters,
        steps=state.step,
        dev_losses=state.losses,
        options=options,
        pretrained=objective.PRETRAINS,
    )
    with atomically(output) as draft:
        draft.mkdir()
        network.save(draft, pieces.ids[END])
        pieces.save(draft)
        (draft / _RECORD).write_text(record.model_dump_json(indent=2))
        if network.KIND == "marian" and not objective.PRETRAINS:
            conversion.converted(conversion.locate(str(draft)), beside=True)
    remove(unfinished)
    return record


def _distilled(pairs: pl.DataFrame, teacher: str, langs: LanguagePair) -> pl.DataFrame:
    """Kim and Rush (2016): a teacher's translations vary less, and so are easier to learn."""
    with progress(f"Distilling {pair_name(langs)}", len(pairs)) as advance:
        found = translators.best(
            translators.load(teacher, langs), pairs["src"], translators.Decoding(), advance
        )
    return pairs.with_columns(tgt=found.replace("", None).fill_null(pairs["tgt"]))
