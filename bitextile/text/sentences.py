"""Splitting cleaned text into sentences. In doubt it does not: a clause is worse than two sentences."""

import re
from functools import cache

import polars as pl

from bitextile.text.languages import Language

# As in "3.", "Figure 2.1." and "9장."
_NUMBERED = r"(?m:^)(?:\p{L}{1,12} )?(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*[장절]?"


def sentences(text: pl.Expr, lang: Language) -> pl.Expr:
    """The list of each text's sentences, with their marks and spaces: joined, they are the text."""
    # Cleaned text holds no line break, so one can mark each boundary.
    for boundary in lang.sentence_ends:
        text = text.str.replace_all(boundary, "${1}\n${2}")
    return text.str.replace_all(_abbreviation(lang.base), "${1}. ").str.split("\n")


@cache
def _abbreviation(base: str) -> str:
    """A boundary after an initial, a heading's number or one of Moses' non-breaking prefixes."""
    from sacremoses.corpus import NonbreakingPrefixes

    prefixes = NonbreakingPrefixes()
    # English titles turn up in the text of every language.
    known = {"en", base} & set(prefixes.available_langs.values())
    words = {word for code in known for word in prefixes.words(code) if "#" not in word}
    listed = "|".join(re.escape(word).replace("\\ ", " ") for word in sorted(words))
    return rf"({_NUMBERED}|\b(?:[\p{{Lu}}]|{listed})|[ .][\p{{Ll}}\p{{Arabic}}])\. \n"
