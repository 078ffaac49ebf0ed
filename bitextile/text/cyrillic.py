"""Latin and Cyrillic letters that look the same, and so are typed for each other."""

import re

import polars as pl

from bitextile.text.cleaning import only
from bitextile.text.languages import Language

MIXED = r"\p{Latin}.*\p{Cyrillic}|\p{Cyrillic}.*\p{Latin}"
# In lower case, though some are alike only as capitals.
_TWINS = dict(zip("abcehijkmopstxy", "авсеніјкморѕтху", strict=True))
# Latin letters that are typed where a keyboard or a font lacks the Cyrillic one.
_STAND_INS = dict(zip("vëïăĕçÿäöəɵ", "үёїӑӗҫӳӓӧәө", strict=True))
_ONLY_CYRILLIC = rf"(?i)[\p{{Cyrillic}}--[{''.join(_TWINS.values())}]]"
# The twins that look the same as they are typed, in every Cyrillic language.
_IDENTICAL = dict(zip("aceopxyëABCEHKMOPTXË", "асеорхуёАВСЕНКМОРТХЁ", strict=True))
_WORD = re.compile(r"(?<![%\\])(?<![^\W\d_])[^\W\d_]+")  # Not the c of %c.
_CYRILLIC = re.compile("[\u0400-\u052f]")
# A Latin name with a Cyrillic ending, as in BBCгийн or Cocaгийн, and a Roman numeral.
_REALLY_LATIN = re.compile(r"(?:[A-Za-z]+[A-Z][a-z]*|[A-Z][a-z]{3,})[а-яёөү]+|[IVXCMІХСМ]+")


def is_cyrillic(texts: pl.Series) -> pl.Series:
    """Whether a text with letters of both scripts is meant as Cyrillic.

    It is if one letter has no Latin twin. Otherwise the letters that are seldom mistyped decide.
    """
    cyrillic = texts.str.count_matches("(?i)[вкмнт]")
    latin = texts.str.count_matches("(?i)[a-z--aceopvxy]")
    return texts.str.contains(_ONLY_CYRILLIC) | (cyrillic >= latin)


def in_one_script(texts: pl.Series) -> pl.Series:
    """Rewrite the look-alike letters of mixed-script, lower-case texts in their main script.

    A text in one script stays, so "tom" is never "том".
    """

    def unmixed(texts: pl.Series) -> pl.Series:
        cyrillic = texts.str.replace_many(_TWINS | _STAND_INS)
        latin = texts.str.replace_many({twin: letter for letter, twin in _TWINS.items()})
        return cyrillic.zip_with(is_cyrillic(texts), latin)

    return only(texts, MIXED, unmixed)


def repaired(texts: pl.Series, lang: Language) -> pl.Series:
    """Replace look-alike letters inside Cyrillic words, except in `lang.foreign_spellings`."""
    meant = _IDENTICAL | dict(zip(*lang.lookalikes, strict=True))
    foreign = lang.foreign_spellings
    table, typed = str.maketrans(meant), f"[{''.join(meant)}]"
    beside_cyrillic = rf"{typed}\p{{Cyrillic}}|\p{{Cyrillic}}{typed}"

    def respelled(match: re.Match[str]) -> str:
        word = match[0]
        if meant.keys().isdisjoint(word) or (foreign and re.search(foreign, word)):
            return word
        possible = all(letter in meant or _CYRILLIC.match(letter) for letter in word)
        return word.translate(table) if possible and _is_cyrillic_word(word) else word

    def mended(texts: pl.Series) -> pl.Series:
        return only(
            texts, is_cyrillic(texts), lambda rows: pl.Series(_WORD.sub(respelled, t) for t in rows)
        )

    return only(texts, beside_cyrillic, mended)


def _is_cyrillic_word(word: str) -> bool:
    """Whether a word is half Cyrillic, or has what no mistyped Latin word has, such as ж or vv."""
    cyrillic = _CYRILLIC.findall(word)
    sure = any(letter not in _IDENTICAL.values() or "vv" in word for letter in cyrillic)
    return (sure or 2 * len(cyrillic) >= len(word)) and not _REALLY_LATIN.fullmatch(word)
