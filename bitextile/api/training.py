"""Training a translator on files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import polars as pl

from bitextile.api.job import File, Job, Pairs, Texts, job, split_options
from bitextile.api.options import TrainingKeywords
from bitextile.api.outputs import check_new_folder
from bitextile.backtranslation import training
from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.progress import note
from bitextile.schemas.tables import PASSED
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.text.languages import UNDETERMINED, Language, LanguagePair, readings
from bitextile.training.material import Material
from bitextile.training.presets import TrainingOptions


def train(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    dev: Pairs,
    output: File,
    init: str | Path | None = None,
    objective: str = Recipe.objective,
    teacher: str | Path | None = None,
    word_vectors: Sequence[Texts] = (),
    text: Mapping[str, Texts] = {},
    mix: Mapping[tuple[str, str], Pairs] | Mapping[str, Pairs] = {},
    **options: Unpack[TrainingKeywords],
) -> training.Trained:
    """Train a translator on `pairs`, from the first of `langs` into the second.

    Call it again with the same arguments to resume a run that was stopped.

    Args:
        dev: The pairs whose loss decides when to stop. They are left out of training.
        output: A new folder for the model.
        init: A translator, or a masked language model such as XLM-R, to start from.
        objective: cross-entropy, mask-predict or qe-reward. Or to pre-train, mbart, deltalm,
            reconstruct, mrasp or cemat.
        teacher: A translator whose output replaces the targets.
        word_vectors: Monolingual text to learn the first embeddings from.
        text: Monolingual text to pre-train on, by language.
        mix: Further directions' pairs, by their languages, as ("zh", "bo") or "zh-bo".

    Returns:
        The record of the run, with its `steps` and `dev_losses`.

    >>> bitextile.train("train.tsv", ("en", "de"), dev="dev.tsv", output="trial", steps=2).steps
    2
    """
    chosen, rest = split_options(TrainingOptions, options)
    parent, guide = (str(model) if model else None for model in (init, teacher))
    recipe = Recipe(objective, parent, guide, bool(word_vectors))
    with job(rest) as work:
        direction = work.pair(langs)
        check_new_folder(Path(output))
        _check_recipe(recipe, chosen, has_text=bool(text), has_mix=bool(mix))
        judge = None
        if objective == "qe-reward":
            translators.load(str(init), direction)  # It must translate this direction already.
            judge = work.models.scorer(direction).judge()
        by_tag = {lang.tag: lang for lang in direction}

        def as_first_spelled(lang: Language) -> Language:
            return by_tag.setdefault(lang.tag, lang)

        others = [work.pair(_codes(name)) for name in mix]
        others = [(as_first_spelled(src), as_first_spelled(tgt)) for src, tgt in others]
        if len({direction, *others}) <= len(others):
            raise InputError("A direction is named twice. Put its pairs in one file.")
        dev_pairs = usable_pairs(work, dev, direction, "dev")
        held = HeldOut().plus(texts_of(dev_pairs.with_columns(role=pl.lit("dev"))))
        bitexts = {direction: _without_dev(usable_pairs(work, pairs, direction, "training"), held)}
        for other, other_pairs in zip(others, mix.values(), strict=True):
            rows = usable_pairs(work, other_pairs, other, "training")
            bitexts[other] = rows.filter(~held.holding(rows["src"], rows["tgt"]))
        texts = {}
        for code, monolingual in text.items():
            lang = as_first_spelled(work.language(code))
            texts[lang] = _lines(work, monolingual, lang, held)
        recipe = replace(recipe, expected=max(map(len, texts.values()), default=0))
        if word_vectors:
            texts[UNDETERMINED] = pl.concat(
                _lines(work, monolingual, UNDETERMINED, held) for monolingual in word_vectors
            )
        material = Material(bitexts, texts, judge)
        return training.train(material, dev_pairs, Path(output), chosen, recipe)


def usable_pairs(work: Job, pairs: Pairs, langs: LanguagePair, role: str) -> pl.DataFrame:
    """Read and clean pairs, and drop those that are empty or malformed."""
    rows = pl.concat(
        frame.select("src", "tgt", "src_lang", "tgt_lang", usable=PASSED)
        for frame in work.drafts(pairs, langs)
    )
    if (usable := rows.filter("usable")).is_empty():
        raise InputError(f"There are no {role} pairs. Check that both sides have text.")
    if len(usable) < len(rows):
        note(f"Left out {len(rows) - len(usable):,} {role} pairs that are empty or malformed.")
    return usable


def _check_recipe(recipe: Recipe, options: TrainingOptions, has_text: bool, has_mix: bool) -> None:
    from bitextile.training.objectives import OBJECTIVES

    names = [name for name in OBJECTIVES if name != "expert"]
    if recipe.objective not in names:
        raise InputError(f"{recipe.objective} is no objective. Name one of: {', '.join(names)}.")
    pretrains, rewards = OBJECTIVES[recipe.objective].PRETRAINS, recipe.objective == "qe-reward"
    if recipe.parent and (recipe.word_vectors or options.size):
        raise InputError(
            "A parent model brings its own size and embeddings. Name one or the other."
        )
    if rewards and not recipe.parent:
        raise InputError("qe-reward improves a trained model. Name it with --init.")
    if rewards and has_mix:
        raise InputError("qe-reward works on one direction, so it takes no --mix.")
    if has_text and not pretrains:
        raise InputError("Only pre-training reads --text. Name an objective such as mbart.")
    if has_text and recipe.objective == "mrasp":
        raise InputError("mrasp learns from pairs alone, so it takes no --text.")
    if pretrains and recipe.teacher:
        raise InputError("Pre-training takes no --teacher.")
    if pretrains and recipe.word_vectors:
        raise InputError("Pre-training learns its own embeddings. Name its text with --text.")


def _codes(direction: str | tuple[str, str]) -> tuple[str, str]:
    if not isinstance(direction, str):
        return direction
    if not (candidates := readings(direction)):
        raise InputError(f"{direction} is not a direction, such as zh-bo.")
    return candidates[0]


def _without_dev(pairs: pl.DataFrame, held: HeldOut) -> pl.DataFrame:
    """Training on dev pairs would hide the point where the model starts to overfit."""
    kept = pairs.filter(~held.holding(pairs["src"], pairs["tgt"]))
    if not 0 < len(kept) < len(pairs):
        return pairs
    note(f"Left out {len(pairs) - len(kept):,} training pairs whose sentences are in the dev set.")
    return kept


def _lines(work: Job, texts: Texts, lang: Language, held: HeldOut) -> pl.Series:
    lines = pl.concat(work.cleaned(texts, lang))
    if (lines := lines.filter(lines != "")).is_empty():
        raise InputError("A file of monolingual text is empty. Leave it out, or name another.")
    return lines.filter(~held.holding(lines))
