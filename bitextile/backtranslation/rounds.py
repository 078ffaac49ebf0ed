"""The steps of back-translation. Each keeps its work in rounds/, and does nothing if that is there."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path

import polars as pl

from bitextile.backtranslation import recipes, training
from bitextile.backtranslation.recipe import Recipe
from bitextile.corpus.pool import Pool
from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.models.translate import Decoding, Translator
from bitextile.models.translate.command import Command
from bitextile.progress import note, progress
from bitextile.refresh import synthetic
from bitextile.schemas.tables import PAIRS
from bitextile.storage.rounds import Loop, Result
from bitextile.tasks import metrics
from bitextile.tasks.noise.backtranslation import noised
from bitextile.text.cleaning import clean
from bitextile.text.hashing import digest, hashed
from bitextile.text.languages import LanguagePair, for_direction, named_pair, pair_name
from bitextile.training.material import Material
from bitextile.workspace.workspace import Workspace

_CHUNK = 10_000  # An interrupted round loses at most this many translations.


def check(workspace: Workspace) -> list[LanguagePair]:
    """The language pairs that are asked for. Their options must name directions that exist."""
    options = workspace.config.backtranslate
    for name in (*options.pairs, *options.translators, *options.parents):
        if not named_pair(name, workspace.directions):
            raise InputError(f"{workspace.file}: backtranslate names {name}, which has no pairs.")
    asked = [
        p
        for p in workspace.pairs
        if not options.pairs or any(named_pair(n, [p, p[::-1]]) for n in options.pairs)
    ]
    for langs in asked if options.backtranslator == "qe-reward" else ():
        workspace.models.scorer.judge(langs)
    return asked


def begin(workspace: Workspace, langs: LanguagePair) -> Loop | None:
    """A new loop, or the last if it is unfinished or nothing has changed. None if there is no work."""
    pool, version, name = Pool.of(workspace), workspace.versions.open(), pair_name(langs)
    dev = pool.pairs(langs, "dev")
    texts = [_targets(pool, way) for way in (langs[::-1], langs)]
    train = version.parts(f"data/{name}/train-*")
    lacks = {
        "training pairs": not train,
        "dev set": dev.is_empty(),
        "text to translate": not any(map(len, texts)),
    }
    if lacking := [what for what, lacked in lacks.items() if lacked]:
        note(f"{name} is left out: it has no {' and no '.join(lacking)}.")
        return None
    chosen = workspace.config.backtranslate.model_dump(
        exclude={"pairs", "max_rounds"}, exclude_defaults=True
    )
    options = digest(chosen)
    data = digest(
        [
            [part.sha256 for part in train],
            [own.to_frame().select(hashed(pl.col("text")).sum()).item() for own in texts],
        ]
    )
    codes = (langs[0].code, langs[1].code)
    last = next((loop for loop in reversed(workspace.rounds.loops()) if loop.langs == codes), None)
    if last and last.options == options and (not last.finished or last.data == data):
        return _settled(workspace, last)
    return workspace.rounds.begin(
        name, dev, langs=codes, version=version.name, options=options, data=data
    )


def translate(workspace: Workspace, langs: LanguagePair, loop: Loop) -> Path | None:
    """Make sources for a direction, by translating real text with the last round's reverse model."""
    options, number = workspace.config.backtranslate, len(loop.rounds)
    file = workspace.rounds.rows(loop, number, pair_name(langs))
    if file.exists():
        return file
    if not number or (real := _targets(Pool.of(workspace), langs)).is_empty():
        return None
    name, translator = _translator(workspace, langs[::-1], loop)
    seed, key = options.decoding.seed + number, [loop.name, loop.options, loop.rounds[-1]]
    given = noised(real, langs[1], seed) if options.noise == "input" else real
    decoding = options.decoding.model_copy(update={"seed": seed})
    made = _translated(workspace, translator, given, langs[::-1], decoding, key)
    lost = pl.repeat(False, len(made), eager=True)
    if options.min_round_trip is not None:
        there = _translator(workspace, langs, loop)[1]
        back = _translated(workspace, there, made, langs, Decoding(), key)
        lost = (
            pl.Series(metrics.sentence_chrf(back.to_list(), real.to_list()))
            < options.min_round_trip
        )
    src = noised(made, langs[0], seed) if options.noise == "output" else made
    rows = pl.DataFrame({"src": src, "tgt": real, "round_trip": lost})
    workspace.rounds.store(file, rows.with_columns(model=pl.lit(name), round=number))
    return file


def train(workspace: Workspace, langs: LanguagePair, loop: Loop, rows: Path | None) -> Result:
    """Train a direction's baseline, or continue its last model, and score it on the loop's dev set."""
    options, number, name = workspace.config.backtranslate, len(loop.rounds), pair_name(langs)
    if number and not rows:
        return loop.rounds[-1][name].model_copy(update={"synthetic": 0})
    pool, folder = Pool.of(workspace), workspace.rounds.model(loop, number, name)
    dev = workspace.rounds.dev(loop, langs[0].code)
    made = synthetic.usable(workspace, langs, rows) if rows else PAIRS.to_frame()
    both = pool.pairs(langs, "train"), pool.without_held(made)
    pairs = pl.concat(own["src", "tgt", "origin"] for own in both)
    if not folder.exists():
        texts, recipe = (
            ({}, Recipe(parent=str(workspace.root / loop.rounds[-1][name].model)))
            if number
            else recipes.baseline(pool, langs, dev, cache(partial(_targets, pool)))
        )
        training.train(Material({langs: pairs}, texts), dev, folder, options.training, recipe)
    found = translators.best(translators.load(str(folder)), dev["src"], Decoding())
    return Result(
        model=folder.relative_to(workspace.root).as_posix(),
        chrf=metrics.chrf(found.to_list(), dev["tgt"].to_list()),
        bleu=metrics.bleu(found, dev["tgt"], langs[1]),
        synthetic=len(pairs.filter(origin="synthetic")),
    )


def compare(workspace: Workspace, loop: Loop, results: Mapping[LanguagePair, Result]) -> Loop:
    """Record a round, and end the loop if chrF has stopped rising."""
    loop = loop.model_copy(
        update={"rounds": [*loop.rounds, {pair_name(k): v for k, v in results.items()}]}
    )
    loop = _settled(workspace, loop)
    scores = ", ".join(f"{name} {result.chrf:.1f}" for name, result in loop.rounds[-1].items())
    note(f"{round_name(len(loop.rounds) - 1)}, chrF on dev: {scores}")
    return loop


def round_name(number: int) -> str:
    return f"Round {number}" if number else "Baseline"


def _settled(workspace: Workspace, loop: Loop) -> Loop:
    """The loop, saved with whether it is over. `max_rounds` may have changed since it began."""
    totals = [sum(result.chrf for result in results.values()) for results in loop.rounds]
    fell = len(totals) > 1 and totals[-1] <= totals[-2]
    over = fell or len(totals) > workspace.config.backtranslate.max_rounds
    loop = loop.model_copy(
        update={"finished": over, "adopted": len(totals) if over else loop.adopted}
    )
    workspace.rounds.save(loop)
    return loop


def _targets(pool: Pool, langs: LanguagePair) -> pl.Series:
    """The real text that becomes the targets of a direction. Where there is too much, by its hash."""
    options = pool.workspace.config.backtranslate
    real = pool.training(langs)["tgt"].alias("text")
    most, chosen = round(options.max_ratio * len(real)), real.clear().to_frame()
    found = (
        [real.unique().to_frame()]
        if options.text == "pairs"
        else pool.sentences(langs[1], pool.paired(pool.workspace.pairs))
    )
    for rows in found:
        chosen = pl.concat([chosen, rows.select("text")]).sort(hashed(pl.col("text"))).head(most)
    return chosen["text"]


def _translator(workspace: Workspace, langs: LanguagePair, loop: Loop) -> tuple[str, Translator]:
    """What translates in a direction in the coming round, and its name."""
    first = workspace.config.backtranslate.translators if len(loop.rounds) == 1 else {}
    if not (named := for_direction(first, langs)):
        model = workspace.root / loop.rounds[-1][pair_name(langs)].model
        own = recipes.backtranslator(workspace, loop, langs, model)
        named = own.relative_to(workspace.root).as_posix()
    if isinstance(named, str):
        return named, translators.load(workspace.models.model(named), langs)
    # Only the program is named, since its arguments may hold a key.
    return Path(named[0]).name, Command(named, workspace.root)


def _translated(
    workspace: Workspace,
    translator: Translator,
    texts: pl.Series,
    langs: LanguagePair,
    decoding: Decoding,
    model: object,
) -> pl.Series:
    with progress(f"Translating {pair_name(langs)}", len(texts)) as advance:

        def chunk(own: pl.Series) -> pl.Series:
            def compute() -> Iterator[pl.DataFrame]:
                yield clean(
                    translators.best(translator, own, decoding, advance), langs[1]
                ).to_frame()

            inputs = model, langs, decoding, own.to_list()
            return workspace.cache.step("translated", 1, inputs, compute).columns("text")["text"]

        return pl.concat(
            chunk(texts.slice(start, _CHUNK)) for start in range(0, len(texts) or 1, _CHUNK)
        )
