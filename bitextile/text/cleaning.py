"""Cleaning removes only what has no meaning. Cleaned text is what gets published."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import polars as pl

from bitextile.text.languages import Language

# U+202F is absent: it joins a suffix to its word in Mongolian script.
_SPACES = r"[\s&&[^\u202f]]"
# Also kept are the joiners U+200C and U+200D, and Mongolian's form selectors U+180B to U+180F.
_MEANINGLESS = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060\u2066-\u2069\ufeff"
)
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# Arabic letters stored by shape. U+FDF0 to U+FDFF are whole words and signs, and stay.
_PRESENTATION_FORMS = (range(0xFB50, 0xFD3E), range(0xFE80, 0xFEFD))
# Latin, Cyrillic, punctuation, kana, Han, Hangul and full-width forms, without their combining marks.
_ALWAYS_NFC = (
    r"\x00-\u02ff\u0400-\u0482\u048a-\u052f\u1e00-\u1eff\u2010-\u20cf\u3000-\u3029\u3041-\u3096"
    r"\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7a3\uff00-\uffef"
)


def clean(texts: pl.Series, lang: Language) -> pl.Series:
    """Texts in NFC, on one line, with single spaces and no meaningless invisible characters."""
    replacements = _letters() | lang.replacements
    meaningless = f"[{_MEANINGLESS}--[{lang.keeps}\u0020]]"
    legacy = "".join(map(re.escape, replacements))

    def mended(texts: pl.Series) -> pl.Series:
        texts = texts.str.replace_many(replacements).str.replace_all(
            f"{_COLOUR_CODE}|{meaningless}", ""
        )
        return texts.str.replace_all(f"{_SPACES}+", " ").str.strip_chars()

    suspect = rf"{meaningless}|[{legacy}]|[{_SPACES}--\x20]|  |^\s|\s$"
    texts = only(texts.fill_null("").str.strip_chars_end("\r"), suspect, mended)
    return only(texts, f"[^{_ALWAYS_NFC}]", lambda texts: texts.str.normalize("NFC"))


def only(
    texts: pl.Series, suspect: str | pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Apply `change` only to the texts that match a regex or a mask, since searching is cheaper."""
    rows = (texts.str.contains(suspect) if isinstance(suspect, str) else suspect).arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


@cache
def _letters() -> dict[str, str]:
    forms = (chr(point) for block in _PRESENTATION_FORMS for point in block)
    letters = {form: unicodedata.normalize("NFKC", form) for form in forms}
    return {form: letter for form, letter in letters.items() if letter != form}
