"""Keys that match a sentence however it is cased, punctuated, typed or, in Chinese, written.

They find leaks, so they are generous: two texts with one key may differ in meaning. Versions store
these keys to carry splits forward, so a change here changes the corpus format.
"""

import re
import unicodedata
from functools import cache

import polars as pl

from bitextile.text import cyrillic, han, tibetan
from bitextile.text.cleaning import only
from bitextile.text.folding import forms
from bitextile.text.hashing import hashed
from bitextile.text.tags import ANY_TAG

_NOT_SPELLING = r"[[^\p{L}\p{M}\p{N}\p{Co}\ufffd]\p{Variation_Selector}\u0640\u0307]+"
# Letters that do not survive a round trip through upper case.
_CASELESS = {"ß": "ss", "ı": "i", "ς": "σ"}
# Each letter, with those that are typed for it.
_LOOKALIKES = {
    "ө": "єѳθ",
    "у": "үї",  # Latin y stands for either of Mongolian's у and ү.
    "ه": "ەہھ",
    "ك": "ک",
    "ي": "یى",
    "\u0f62": "\u0f6a",
    "\u0f7a\u0f7a": "\u0f7b",
    "\u0f7c\u0f7c": "\u0f7d",
    "": "\uf0a7\uf0b7",  # The bullets of Word's symbol fonts.
}
# Digraphs, Roman numerals, ligatures, half-width kana and mathematical alphabets.
_COMPATIBLE = "[ĲĳǄ-ǌǱ-ǳſ\u2160-\u217f\ufb00-\ufb17\uff66-\uff9f\U0001d400-\U0001d7ff]+"
_JAMO = "[\u1100-\u11ff\u3131-\u318e\uffa0-\uffdc]"
_UNUSUAL = "|".join((ANY_TAG, han.RADICAL, _COMPATIBLE, _JAMO, tibetan.IRREGULAR, cyrillic.MIXED))


def skeleton(text: pl.Expr) -> pl.Expr:
    """Only the letters and digits of cleaned text, in one case, width and set of characters.

    A text has the same skeleton before and after its repairs.
    """
    usual = text.map_batches(
        lambda texts: only(texts, _UNUSUAL, _unusual_folded), pl.String, is_elementwise=True
    )
    return _spelling(usual, _variants())


def key(text: pl.Expr) -> pl.Expr:
    """The hash of a text's skeleton. It is the same in every language."""
    return hashed(skeleton(text))


def format_1_key(text: pl.Expr) -> pl.Expr:
    """The key that versions of corpus format 1 store. It folds no look-alike letters or tags."""
    return hashed(_spelling(text, plain_forms() | han.simplified()))


def is_empty(keys: pl.Expr) -> pl.Expr:
    """Whether a key is that of a text with no letter or digit."""
    return keys == hashed(pl.lit(""))


@cache
def ascii_digits() -> dict[str, str]:
    """Every other script's decimal digits, with their ASCII ones."""
    zeros = (p for p in range(0x80, 0x10000) if _is_zero(chr(p)))
    return {chr(zero + value): str(value) for zero in zeros for value in range(10)}


def _is_zero(character: str) -> bool:
    return character.isdecimal() and int(character) == 0


def _spelling(text: pl.Expr, variants: dict[str, str]) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(_NOT_SPELLING, "").str.replace_many(variants)


def plain_forms() -> dict[str, str]:
    """The forms of lower-case letters and of digits that every key ignores, with their plain ones."""
    return forms() | ascii_digits() | _CASELESS


@cache
def _variants() -> dict[str, str]:
    lookalikes = {typed: letter for letter, others in _LOOKALIKES.items() for typed in others}
    return plain_forms() | lookalikes | han.variants("converted", "confused", "japanese", "old")


def _unusual_folded(texts: pl.Series) -> pl.Series:
    """Fold what a table of single letters cannot: tags, radicals, ligatures, jamo and mixed scripts."""
    texts = texts.str.replace_all(ANY_TAG, "")
    texts = only(
        texts, han.RADICAL, lambda rows: rows.str.replace_many(han.radicals() | han.parts())
    )
    texts = only(texts, _COMPATIBLE, lambda rows: pl.Series(map(_plain_letters, rows)))
    texts = only(texts, _JAMO, lambda rows: pl.Series(map(_syllables, rows)))
    texts = tibetan.regular(texts).str.to_lowercase().str.replace_many(plain_forms())
    return cyrillic.in_one_script(texts)


def _plain_letters(text: str) -> str:
    return re.sub(_COMPATIBLE, lambda letters: unicodedata.normalize("NFKC", letters[0]), text)


def _syllables(text: str) -> str:
    """Korean letters put together: ㅎㅏㄴ is 한. A consonant before no vowel ends its syllable."""
    text = re.sub(_JAMO, lambda jamo: unicodedata.normalize("NFKC", jamo[0]), text.replace(" ", ""))
    text = re.sub("[\u1100-\u115e]+(?![\u1161-\u1175])", lambda jamo: _final_jamo(jamo[0]), text)
    return unicodedata.normalize("NFC", text)


def _final_jamo(consonants: str) -> str:
    """The jamo that ends a syllable in one or two consonants, which Unicode names after them."""
    names = "-".join(unicodedata.name(jamo).removeprefix("HANGUL CHOSEONG ") for jamo in consonants)
    try:
        return unicodedata.lookup(f"HANGUL JONGSEONG {names}")
    except KeyError:
        return consonants
