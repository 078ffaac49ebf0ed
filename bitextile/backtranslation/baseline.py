"""What a loop's first models start from: nothing, word vectors, a parent or a pre-trained model."""

from pathlib import Path

import polars as pl

from bitextile.backtranslation import training
from bitextile.backtranslation.context import Context
from bitextile.backtranslation.recipe import Recipe
from bitextile.text.hashing import digest
from bitextile.text.languages import Language, LanguagePair, for_direction
from bitextile.training.material import Material


def baseline_recipe(
    context: Context, langs: LanguagePair, dev: pl.DataFrame
) -> tuple[dict[Language, pl.Series], Recipe]:
    """The monolingual text that a baseline's vocabulary must cover, and the baseline's recipe."""
    options = context.options
    texts = {d[1]: text for d in (langs[::-1], langs) if len(text := context.targets(d))}
    if parent := for_direction(options.parents, langs):
        parent = context.models.model(parent)
    elif options.pretrain:
        parent = str(_pretrain(context, options.pretrain, langs, dev))
    extra_rows = max(map(len, texts.values()), default=0)
    return texts, Recipe(parent=parent, word_vectors=options.word_vectors, expected=extra_rows)


def _pretrain(context: Context, method: str, langs: LanguagePair, dev: pl.DataFrame) -> Path:
    """Train one model on all the language pairs, unless it exists, and return its folder."""
    pairs = {p: rows for p in context.language_pairs if len(rows := context.pool.training(p))}
    targets = [(d[1], context.targets(d)) for pair in pairs for d in (pair, pair[::-1])]
    # A language that is the target of several directions keeps its longest text.
    longest = dict(sorted(targets, key=lambda target: len(target[1])))
    texts = {lang: text for lang, text in longest.items() if len(text)}
    everything, options = Material(pairs, texts), context.options.training
    folder = context.rounds.pretrained(digest([everything.identity, method, options]))
    # The direction of the dev set must come first.
    material = Material({langs: pl.DataFrame()} | dict(everything.both_ways().pairs), texts)
    objective = Recipe.objective if method == "multilingual" else method
    recipe = Recipe(objective, expected=max(map(len, texts.values()), default=0))
    with training.lock(folder):
        if not folder.exists():
            training.train(material, dev, folder, options, recipe)
    return folder
