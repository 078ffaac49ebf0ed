"""The steps of back-translation. Each keeps its work in rounds/, and does nothing if that is there."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from bitextile.backtranslation import training
from bitextile.backtranslation.baseline import baseline_recipe
from bitextile.backtranslation.context import Context
from bitextile.backtranslation.recipe import Recipe
from bitextile.backtranslation.summary import round_name
from bitextile.backtranslation.translators import next_translator
from bitextile.errors import InputError
from bitextile.models.translate import Decoding, best, load
from bitextile.progress import note
from bitextile.refresh import synthetic
from bitextile.storage.rounds import Loop, Result
from bitextile.tasks import metrics
from bitextile.tasks.noise.backtranslation import noised
from bitextile.text.hashing import digest, hash_sum
from bitextile.text.languages import LanguagePair, named_pair, pair_name
from bitextile.training.material import Material
from bitextile.workspace.workspace import Workspace


def plan(workspace: Workspace) -> list[LanguagePair]:
    """Check the [backtranslate] options, and return the language pairs that they ask for."""
    options = workspace.config.backtranslate
    for name in (*options.pairs, *options.translators, *options.parents):
        if not named_pair(name, workspace.directions):
            raise InputError(f"{workspace.file}: backtranslate names {name}, which has no pairs.")
    named = {named_pair(name, workspace.directions) for name in options.pairs}
    pairs = [langs for langs in workspace.pairs if not named or named & {langs, langs[::-1]}]
    for langs in pairs if options.backtranslator == "qe-reward" else ():
        workspace.models.scorer(langs).judge()  # Raises if no estimator knows the pair.
    return pairs


def begin(context: Context, langs: LanguagePair) -> Loop | None:
    """Start a loop, or resume the last if it is unfinished or up to date. None if data is lacking."""
    version, name = context.pool.version, pair_name(langs)
    assert version, "the graph publishes one first"
    train_files, dev = version.parts(f"data/{name}/train-*"), context.pool.pairs(langs, "dev")
    texts = [context.targets(direction) for direction in (langs[::-1], langs)]
    sizes = {
        "training pairs": len(train_files),
        "dev set": len(dev),
        "text to translate": sum(map(len, texts)),
    }
    if lacking := [what for what, size in sizes.items() if not size]:
        note(f"{name} is left out: it has no {' and no '.join(lacking)}.")
        return None
    # loop.json stores these two digests. Computing them differently would restart users' loops.
    settings = context.options.model_dump(exclude={"pairs", "max_rounds"}, exclude_defaults=True)
    options = digest(settings)
    text_hashes = [hash_sum(text) for text in texts]
    data = digest([[file.sha256 for file in train_files], text_hashes])
    codes = langs[0].code, langs[1].code
    last = next((loop for loop in reversed(context.rounds.loops()) if loop.langs == codes), None)
    if last and last.options == options and (not last.finished or last.data == data):
        return _save(context, last)
    return context.rounds.begin(
        name, dev, langs=codes, version=version.name, options=options, data=data
    )


def translate(context: Context, langs: LanguagePair, loop: Loop) -> Path | None:
    """Back-translate a direction's targets into sources, and return the file of these pairs."""
    options, cache, number = context.options, context.models.cache, len(loop.rounds)
    file = context.rounds.rows(loop, number, pair_name(langs))
    if file.exists():
        return file
    if (targets := context.targets(langs)).is_empty():
        return None
    backward, seed = next_translator(context, langs[::-1], loop), options.decoding.seed + number
    inputs = noised(targets, langs[1], seed) if options.noise == "input" else targets
    sources = backward.translate(cache, inputs, options.decoding.model_copy(update={"seed": seed}))
    failed = pl.repeat(False, len(sources), eager=True)
    if options.min_round_trip is not None:
        returned = next_translator(context, langs, loop).translate(cache, sources, Decoding())
        chrf = pl.Series(metrics.sentence_chrf(returned.to_list(), targets.to_list()))
        failed = chrf < options.min_round_trip
    sources = noised(sources, langs[0], seed) if options.noise == "output" else sources
    rows = pl.DataFrame({"src": sources, "tgt": targets, "round_trip": failed})
    context.rounds.store(file, rows.with_columns(model=pl.lit(backward.name), round=number))
    return file


def train(context: Context, langs: LanguagePair, loop: Loop, translated: Path | None) -> Result:
    """Train a direction's baseline, or continue its last model, and score it on the loop's dev set."""
    pool, root, name = context.pool, context.models.root, pair_name(langs)
    previous = loop.rounds[-1][name] if loop.rounds else None
    if previous and not translated:
        return previous.model_copy(update={"synthetic": 0})
    pairs = pool.pairs(langs, "train")["src", "tgt", "origin"]
    if translated:
        usable = pool.without_held(synthetic.usable(context.models, langs, translated))
        pairs = pl.concat([pairs, usable[pairs.columns]])
    folder = context.rounds.model(loop, len(loop.rounds), name)
    dev = context.rounds.dev(loop, langs[0].code)
    if not folder.exists():
        if previous:
            material, recipe = Material({langs: pairs}), Recipe(parent=str(root / previous.model))
        else:
            texts, recipe = baseline_recipe(context, langs, dev)
            material = Material({langs: pairs}, texts)
        training.train(material, dev, folder, context.options.training, recipe)
    hypotheses = best(load(str(folder)), dev["src"], Decoding())
    return Result(
        model=folder.relative_to(root).as_posix(),
        chrf=metrics.chrf(hypotheses.to_list(), dev["tgt"].to_list()),
        bleu=metrics.bleu(hypotheses, dev["tgt"], langs[1]),
        synthetic=len(pairs.filter(origin="synthetic")),
    )


def compare(context: Context, loop: Loop, results: Mapping[LanguagePair, Result]) -> Loop:
    """Record a round, and end the loop if chrF has stopped rising."""
    by_name = {pair_name(langs): result for langs, result in results.items()}
    updated = _save(context, loop.model_copy(update={"rounds": [*loop.rounds, by_name]}))
    scores = ", ".join(f"{name} {result.chrf:.1f}" for name, result in by_name.items())
    note(f"{round_name(len(loop.rounds))}, chrF on dev: {scores}")
    return updated


def _save(context: Context, loop: Loop) -> Loop:
    """Decide anew whether a loop is finished, since `max_rounds` may have changed, and save it."""
    totals = [sum(result.chrf for result in results.values()) for results in loop.rounds]
    stalled = len(totals) > 1 and totals[-1] <= totals[-2]
    finished = stalled or len(totals) > context.options.max_rounds
    adopted = len(totals) if finished else loop.adopted
    loop = loop.model_copy(update={"finished": finished, "adopted": adopted})
    context.rounds.save(loop)
    return loop
