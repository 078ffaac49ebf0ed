"""Tibetan syllables that look the same and are stored differently."""

import re
import unicodedata

import polars as pl

from bitextile.text.cleaning import only

# NFC leaves these three composed, and takes the others apart.
_COMPOSED = {
    "\u0f00": "\u0f68\u0f7c\u0f7e",
    "\u0f77": "\u0fb2\u0f71\u0f80",
    "\u0f79": "\u0fb3\u0f71\u0f80",
}
_SUBJOINED, _VOWELS, _NASALS = "\u0f8d-\u0fbc", "\u0f71-\u0f7d\u0f80\u0f81", "\u0f7e\u0f82\u0f83"
_TSA_PHRU, _VISARGA = "\u0f39", "\u0f7f"
# The order in which marks follow their letter. NFC sorts only the vowels among themselves.
_ORDER = [
    re.compile(f"[{marks}]") for marks in (_SUBJOINED + _TSA_PHRU, _VOWELS, _NASALS, _VISARGA)
]
_MARKS = re.compile(f"[{_SUBJOINED}{_TSA_PHRU}{_VOWELS}{_NASALS}{_VISARGA}]{{2,}}")

IRREGULAR = (
    f"[{''.join(_COMPOSED)}]|[{_VOWELS}]{_TSA_PHRU}?[{_SUBJOINED}]"
    f"|[{_NASALS}{_VISARGA}][{_SUBJOINED}{_VOWELS}]|{_VISARGA}[{_NASALS}]"
)


def regular(texts: pl.Series) -> pl.Series:
    """Texts with ༀ spelled out, and each letter's marks in order: subjoined letters, then vowels."""

    def respelled(texts: pl.Series) -> pl.Series:
        return pl.Series([_sorted_marks(text) for text in texts.str.replace_many(_COMPOSED)])

    return only(texts, IRREGULAR, respelled)


def _sorted_marks(text: str) -> str:
    def place(mark: str) -> int:
        return next(place for place, kind in enumerate(_ORDER) if kind.match(mark))

    text = _MARKS.sub(lambda marks: "".join(sorted(marks[0], key=place)), text)
    return unicodedata.normalize("NFC", text)
