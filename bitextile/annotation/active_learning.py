"""Active learning: pick the sentences that are most worth translating, for `select` and `pick`."""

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
    """Sentences that have or will get a translation. Their n-grams count as covered."""
    avoided: pl.Series
    """Sentences that cover nothing and must not be picked, such as a test set."""
    sample: pl.Series | None = None
    """The text whose n-grams should be covered. By default, the candidates."""
    models: Sequence[str] = ()
    """Translators from `lang` to `into`, for the methods that need them."""
    into: Language | None = None


def pick(models: Models, candidates: pl.DataFrame, request: Request) -> tuple[pl.DataFrame, float]:
    """Pick rows by their `text`. Also return the share of n-grams that was covered before."""
    lang, choice = request.lang, request.choice
    if len(request.models) < choice.translators:
        needed = "two or more translators" if choice.translators > 1 else "a translator"
        raise InputError(f"{choice.method} needs {needed}. Name each with --model.")
    if "embedding" in choice.stages and not lang.encoded:
        raise InputError(f"The encoder cannot read the script of {lang}. Choose another method.")
    rows = candidates.filter(is_worth_translating(pl.col("text"), lang))
    langs = (lang, request.into) if request.into else None
    translators = [translate.load(name, langs) for name in request.models if choice.translators]
    for translator in translators:
        rows = rows.filter(pl.Series(translator.fits(rows["text"].to_list()), dtype=pl.Boolean))
    texts, seen = Texts(rows["text"], lang), Texts(request.seen, lang)
    context = Context(
        texts,
        seen,
        choice.seed,
        translators,
        partial(_introspect, translators),
        lambda sentences: models.vectors(lang).unit(sentences),
    )
    ngrams = Wanted.of(texts, seen, None if request.sample is None else Texts(request.sample, lang))
    excluded = Texts(pl.concat([request.seen, request.avoided]), lang)
    picked = choose(context, ngrams, choice, excluded)
    sentences = rows[picked["row"]].rename({"text": "sentence"})
    return picked.drop("row").hstack(sentences), ngrams.covered


def _introspect(translators: Sequence[translate.Translator], texts: Sequence[str]) -> pl.DataFrame:
    from bitextile.models.translate.introspection import introspect
    from bitextile.models.translate.runtime import Runtime

    assert isinstance(translators[0], Runtime)
    return introspect(translators[0], texts)
