"""Cleaning removes only what has no meaning. Cleaned text is what gets published."""

import re
import unicodedata
from functools import cache

import polars as pl

from bitextile.text.languages import Language

# U+202F is absent: it joins a suffix to its word in Mongolian script.
_SPACES = r"[\s&&[^\u202f]]"
# So are the joiners U+200C and U+200D, and Mongolian's U+180B to U+180F, which select letter forms.
_MEANINGLESS = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060\u2066-\u2069\ufeff"
)
# Arabic letters stored by shape. U+FDF0 to U+FDFF are whole words and signs, and stay.
_PRESENTATION_FORMS = (range(0xFB50, 0xFD3E), range(0xFE80, 0xFEFD))


def clean(texts: pl.Series, lang: Language) -> pl.Series:
    """Texts in NFC, on one line, with single spaces and no meaningless invisible characters."""
    replacements = _letters() | lang.replacements
    meaningless = f"[{_MEANINGLESS}--[{lang.keeps}\u0020]]"
    legacy = "".join(map(re.escape, replacements))
    texts = texts.fill_null("")
    # Most text is clean already, and one search costs less than four rewrites.
    suspect = rf"{meaningless}|[{legacy}]|[{_SPACES}--\x20]|  |^[\s\u202f]|[\s\u202f]$"
    rows = texts.str.contains(suspect).arg_true()
    if len(rows):
        mended = (
            texts.gather(rows)
            .str.replace_many(replacements)
            .str.replace_all(meaningless, "")
            .str.replace_all(f"{_SPACES}+", " ")
            .str.strip_chars()
        )
        texts = texts.scatter(rows, mended)
    return texts.str.normalize("NFC")


@cache
def _letters() -> dict[str, str]:
    forms = (chr(point) for block in _PRESENTATION_FORMS for point in block)
    letters = {form: unicodedata.normalize("NFKC", form) for form in forms}
    return {form: letter for form, letter in letters.items() if letter != form}
