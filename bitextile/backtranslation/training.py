"""Training a translator, and saving it as a folder."""

import time
from dataclasses import replace
from pathlib import Path

import polars as pl
from filelock import FileLock
from pydantic import BaseModel

from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, remove
from bitextile.models.translate import Decoding, best, conversion, load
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
    material: Material, dev: pl.DataFrame, output: Path, options: TrainingOptions, recipe: Recipe
) -> Trained:
    """Train a model and save it in `output`. An interrupted run resumes from its last validation."""
    from bitextile.backtranslation.initial_weights import initial_model
    from bitextile.training import batches, translation
    from bitextile.training.objectives import OBJECTIVES

    langs, dev = material.langs, dev.head(_DEV_PAIRS)
    network, pieces, preset = initial_model(material, options, recipe)
    if teacher := recipe.teacher:
        pairs = {d: _distilled(rows, teacher, d) for d, rows in material.pairs.items()}
        material, dev = replace(material, pairs=pairs), _distilled(dev, teacher, langs)
    objective = OBJECTIVES[recipe.objective](recipe.objective, material, dev, pieces, options)
    corpus = objective.corpus(0)
    if not (corpus.tokens and objective.dev.tokens):
        raise InputError(f"No pair is within {batches.LONGEST} tokens. Split them into sentences.")
    if too_long := len(corpus.src.lengths) - len(corpus.rows):
        note(f"Left out {too_long:,} pairs that are longer than {batches.LONGEST} tokens.")
    label = f"Training {pair_name(langs) if all(pieces.langs) else ', '.join(pieces.languages)}"
    label += f" by {recipe.objective}" * (recipe.objective != Recipe.objective)
    parameters = sum(weights.numel() for weights in network.parameters())
    note(f"{label}: {len(corpus.rows):,} pairs, {parameters / 1e6:.1f} million parameters")
    parent = recipe.parent and conversion.locate(recipe.parent).revision
    start = pieces.ids, preset, recipe.objective, parent, recipe.word_vectors
    data = material.identity, Material({langs: dev}).identity
    checkpoint = unfinished(output) / f"{digest([data, options, start])}.pt"
    if checkpoint.exists():
        note(f"{label}: resuming from {checkpoint.parent}")
    with Status() as status:

        def report(epoch: float, state: translation.State) -> None:
            loss = f", dev loss {state.losses[-1]:.3f}" if state.losses else ""
            spent = duration(time.monotonic() - status.started)
            status.show(label, f"epoch {epoch:.1f}{loss}, {spent} so far")

        state = translation.fit(network, objective, corpus, preset, checkpoint, report)
    record = Trained(
        langs=(langs[0].code, langs[1].code),
        objective=recipe.objective,
        pairs=len(corpus.rows),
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
    remove(checkpoint.parent)
    return record


def unfinished(output: Path) -> Path:
    """The folder that holds a training's checkpoints until `output` is complete."""
    return output.with_name(f"{output.name}.unfinished")


def lock(output: Path) -> FileLock:
    """Hold this to train a model that, on a cluster, both directions may want at the same time."""
    return FileLock(output.with_name(f".{output.name}.lock"))


def _distilled(pairs: pl.DataFrame, teacher: str, langs: LanguagePair) -> pl.DataFrame:
    """Kim and Rush (2016): a teacher's translations vary less, and so are easier to learn."""
    with progress(f"Distilling {pair_name(langs)}", len(pairs)) as advance:
        targets = best(load(teacher, langs), pairs["src"], Decoding(), advance)
    return pairs.with_columns(tgt=targets.replace("", None).fill_null(pairs["tgt"]))
