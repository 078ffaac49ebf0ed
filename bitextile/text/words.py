"""Dividing clean text into words or smaller units, and joining them again."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any

import polars as pl

from bitextile.errors import InputError
from bitextile.text.folding import close_up
from bitextile.text.languages import Language

# Marks where the text had a space, among units that are smaller than a word.
SPACE = "▁"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_HAN = ("characters", "jieba")
_LETTER = rf"[\w\u180e\u202f--[{_UNSPACED}]]"
_WORD = rf"{_LETTER}+(?:['’-]{_LETTER}+|[.,:]\d+)*|[^ ]\p{{M}}*"
_SYLLABLE = r"[\p{Tibetan}&&[\p{L}\p{M}]]+[་༌]?|[\w--[\p{Tibetan}&&\D]]+(?:[.,:]\d+)*་?|[^ ]"


@dataclass(frozen=True)
class Unit:
    split: Callable[[pl.Series, Language], pl.Series]
    """From texts to the list of each one's units."""
    join: Callable[[pl.Series, Language], pl.Series]
    """From texts with a space between units back to ordinary text."""


def _matches(pattern: str) -> Callable[[pl.Series, Language], pl.Series]:
    return lambda texts, lang: texts.str.extract_all(pattern)


def _marking_spaces(pattern: str) -> Callable[[pl.Series, Language], pl.Series]:
    return lambda texts, lang: texts.str.replace_all(" ", SPACE).str.extract_all(pattern)


def _at_marks(texts: pl.Series, lang: Language) -> pl.Series:
    return texts.str.replace_all(" ", "").str.replace_all(SPACE, " ").str.normalize("NFC")


def _jamo(texts: pl.Series, lang: Language) -> pl.Series:
    syllables = {chr(p): unicodedata.normalize("NFD", chr(p)) for p in range(0xAC00, 0xD7A4)}
    return _hangul(texts.str.replace_many(syllables), lang)


_hangul = _marking_spaces(r"\p{Hangul}|[\w--\p{Hangul}]+|.")


def _segmenter(
    load: Callable[[str], Callable[[str], Iterable[str]]],
) -> Callable[[pl.Series, Language], pl.Series]:
    """Splitting by a library, which is loaded once for each language."""
    loaded = cache(load)

    def split(texts: pl.Series, lang: Language) -> pl.Series:
        cut = loaded(lang.base)
        found = ([word for word in cut(text) if word.strip(" \u200b")] for text in texts)
        return pl.Series(texts.name, found, pl.List(pl.String))

    return split


def _extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"These words need {module.partition('.')[0]}. "
            f"Install it, in Bitextile's folder, with: pip install '.[{extra}]'"
        ) from None


def _moses(base: str) -> Callable[[str], Iterable[str]]:
    from sacremoses import MosesTokenizer

    tokenizer = MosesTokenizer(base)
    return lambda text: tokenizer.tokenize(text, escape=False)


def _unmoses(texts: pl.Series, lang: Language) -> pl.Series:
    from sacremoses import MosesDetokenizer

    joiner = MosesDetokenizer(lang.base)
    # Moses takes U+202F for a space, and knows none of these marks.
    tokens = texts.str.replace_all("\u202f", "\ufdd0").str.split(" ")
    joined = pl.Series(
        [joiner.detokenize(own, unescape=False) for own in tokens.to_list()], dtype=pl.String
    )
    marks = "[،؛؟۔।॥։።᠂᠃]" if lang.script == "Latn" else "[،؛؟۔।॥։።᠂᠃»]"
    joined = joined.str.replace_all("\ufdd0", "\u202f").str.replace_all(f" ({marks})", "${1}")
    return joined if lang.script == "Latn" else joined.str.replace_all("« ", "«")


def _icu(base: str) -> Callable[[str], Iterable[str]]:
    breakers = _extra("icu4py.breakers", "burmese")
    return lambda text: breakers.WordBreaker(text, base)


def _jieba(base: str) -> Callable[[str], Iterable[str]]:
    jieba = _extra("jieba", "chinese")
    jieba.setLogLevel("WARNING")
    return jieba.cut


def _kiwi(base: str) -> Callable[[str], Iterable[str]]:
    kiwi = _extra("kiwipiepy", "korean").Kiwi()

    def cut(text: str) -> list[str]:
        # Morphemes that fuse in one syllable stay together, so the units spell the text.
        starts, end = [], 0
        for token in kiwi.tokenize(text):
            if token.start >= end:
                starts.append(token.start)
            end = max(end, token.end)
        parts = (text[a:b] for a, b in pairwise([0, *starts[1:], len(text)]))
        return [unit for part in parts for unit in part.replace(" ", f" {SPACE} ").split()]

    return cut


UNITS = {
    # A character of Chinese or Japanese is a word, and a run of other letters or digits is one.
    "characters": Unit(_matches(_WORD), close_up),
    "spaces": Unit(_matches(_WORD), _unmoses),
    "syllables": Unit(_marking_spaces(_SYLLABLE), _at_marks),
    "hangul": Unit(_hangul, _at_marks),
    "jamo": Unit(_jamo, _at_marks),
    "moses": Unit(_segmenter(_moses), _unmoses),
    "jieba": Unit(_segmenter(_jieba), close_up),
    "kiwi": Unit(_segmenter(_kiwi), _at_marks),
    "pythainlp": Unit(_segmenter(lambda base: _extra("pythainlp", "thai").word_tokenize), close_up),
    "icu": Unit(_segmenter(_icu), close_up),
}


def unit(lang: Language, name: str | None = None) -> Unit:
    """The named unit, or else the language's own."""
    if (name or lang.words) not in UNITS:
        raise InputError(f"{name or lang.words} is not a unit. Choose from: {', '.join(UNITS)}.")
    return UNITS[name or lang.words]


def words(texts: pl.Series, lang: Language) -> pl.Series:
    """The list of each text's words and punctuation marks, in the language's own unit."""
    return unit(lang).split(texts, lang).list.filter(pl.element() != SPACE)


def word_counts(texts: pl.Series, lang: Language) -> pl.Series:
    """How many words each text has, without its punctuation."""
    return words(texts, lang).list.filter(pl.element().str.contains(r"[\p{L}\p{N}]")).list.len()


def plain_words(texts: pl.Series, lang: Language) -> pl.Series:
    """Each text's words in lower case, without punctuation and without a segmenter's help."""
    found = texts.str.to_lowercase().str.replace_all("[་༌]", " ").str.extract_all(_plain(lang))
    return found.list.filter(pl.element().str.contains(r"[\p{L}\p{N}]"))


def stretches(texts: pl.Series, lang: Language) -> pl.Series:
    """Each text's words and marks, with the space after each, so that they join back into it."""
    return texts.str.extract_all(f"(?:{_plain(lang)}) ?")


def segmented(texts: pl.Series, lang: Language) -> pl.Series:
    """The same as `stretches`, but in whole words where an unspaced language has a segmenter."""
    if lang.spaced or lang.words == "characters":
        return stretches(texts, lang)
    units = unit(lang).split(texts.str.replace_all(" ", f" {SPACE} "), lang)
    return units.list.join("\x1f").str.replace_all(f"\x1f{SPACE}", " ").str.extract_all("[^\x1f]+")


def _plain(lang: Language) -> str:
    """Where words need a segmenter, letters stand in for them."""
    if lang.words == "syllables":
        return _SYLLABLE
    return _WORD if lang.spaced or lang.words in _HAN else r"[^ ]\p{M}*"
