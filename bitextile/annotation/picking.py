"""Picking from sentences, wherever they come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from bitextile.errors import InputError
from bitextile.models import translate
from bitextile.tasks.select.choose import Choice, choose, is_worth_translating
from bitextile.tasks.select.coverage import Wanted
from bitextile.tasks.select.methods import Context
from bitextile.tasks.select.ngrams import Texts
from bitextile.text.languages import Language
from bitextile.workspace.models import Models


@dataclass(frozen=True)
class Request:
    lang: Language
    choice: Choice
    seen: pl.Series
    """What is translated, or will be."""
    avoided: pl.Series
    """What is neither covered nor to be picked, such as a test set."""
    aim: pl.Series | None = None
    models: Sequence[str] = ()
    into: Language | None = None


def pick(models: Models, pool: pl.DataFrame, request: Request) -> tuple[pl.DataFrame, float]:
    """The picked rows of a pool's `text`, and the share of its n-grams that was covered before."""
    lang, choice = request.lang, request.choice
    if len(request.models) < choice.translators:
        wanted = "two or more translators" if choice.translators > 1 else "a translator"
        raise InputError(f"{choice.method} needs {wanted}. Name each with --model.")
    if "embedding" in choice.stages and not lang.encoded:
        raise InputError(f"The encoder cannot read the script of {lang}. Choose another method.")
    pool = pool.filter(is_worth_translating(pl.col("text"), lang))
    langs = (lang, request.into) if request.into else None
    translators = [translate.load(name, langs) for name in request.models if choice.translators]
    for translator in translators:
        pool = pool.filter(pl.Series(translator.fits(pool["text"].to_list()), dtype=pl.Boolean))
    texts, seen = Texts(pool["text"], lang), Texts(request.seen, lang)
    context = Context(
        texts,
        seen,
        choice.seed,
        translators,
        partial(_introspect, translators),
        lambda own: models.vectors(lang).unit(own),
    )
    wanted_grams = Wanted.of(texts, seen, None if request.aim is None else Texts(request.aim, lang))
    picked = choose(
        context, wanted_grams, choice, Texts(pl.concat([request.seen, request.avoided]), lang)
    )
    whole = pool[picked["row"]].rename({"text": "sentence"})
    return picked.drop("row").hstack(whole), wanted_grams.covered


def _introspect(translators: Sequence[translate.Translator], texts: Sequence[str]) -> pl.DataFrame:
    from bitextile.models.translate.introspection import introspect
    from bitextile.models.translate.runtime import Runtime

    assert isinstance(translators[0], Runtime)
    return introspect(translators[0], texts)
