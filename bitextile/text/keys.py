"""Keys that match a sentence however it is cased, punctuated or, in Chinese, written.

Versions store these keys to carry splits forward, so a change here changes the corpus format.
"""

from functools import cache

import opencc
import polars as pl

from bitextile.text.folding import forms
from bitextile.text.hashing import hashed

_NOT_SPELLING = r"[[^\p{L}\p{M}\p{N}\p{Co}\ufffd]\p{Variation_Selector}\u0640\u0307]+"
_HAN = range(0x3400, 0xA000)


def skeleton(text: pl.Expr) -> pl.Expr:
    """Only the letters and digits of cleaned text, in one case, width and set of characters."""
    return text.str.to_lowercase().str.replace_all(_NOT_SPELLING, "").str.replace_many(_variants())


def key(text: pl.Expr) -> pl.Expr:
    """The hash of a text's skeleton. It is the same in every language."""
    return hashed(skeleton(text))


def repeat_key(keys: pl.Expr, text: pl.Expr) -> pl.Expr:
    """A text's key for finding repeats, where 1.5 is not 15 and -5 is not 5."""
    figures = text.str.extract(r"(?:^|\P{L})([-−]\d)|(\d+[.,:/]\d)", 0)
    return keys + hashed(figures.fill_null("").str.replace(r"^[^\d−-]", ""))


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


@cache
def _variants() -> dict[str, str]:
    traditional = [chr(point) for point in _HAN]
    simplified = opencc.OpenCC("t2s").convert("\n".join(traditional)).split("\n")
    # What upper case or Taiwan's standard does not give back.
    others = {"ß": "ss", "ı": "i", "ς": "σ", "著": "着"}
    variants = dict(zip(traditional, simplified, strict=True)) | forms() | ascii_digits() | others
    return {old: new for old, new in variants.items() if old != new}
