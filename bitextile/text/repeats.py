"""The key that finds duplicates. It folds less than the leak key, since a duplicate is dropped.

It ignores typography: case, spacing, width, quotes, commas and full stops. It keeps all that
can change the meaning: letters, symbols, question marks, and what stands between or before figures.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial

import polars as pl

from bitextile.text import cyrillic, han, uyghur
from bitextile.text.bullets import BULLET
from bitextile.text.cleaning import only
from bitextile.text.hashing import hashed
from bitextile.text.keys import plain_forms
from bitextile.text.languages import Language

_SYMBOLS = r"[\p{S}--[`´]]%‰‱#&@*/\\§¶†‡′″?"
_IGNORED = rf"[[^\p{{L}}\p{{M}}\p{{N}}\p{{Co}}{_SYMBOLS}]\p{{Variation_Selector}}\u0640\u0307]+"
_SMALL_AND_WIDE = (range(0xFE50, 0xFE6C), range(0xFFE0, 0xFFE7))
# Each character, with others that mean the same.
_SAME = {
    "-": "‐‑‒–—―−﹘",
    "~": "〜",
    "?": "؟՞፧‽⁇⁈⁉",
    "%": "٪",
    ".": "٫",
    ",": "٬",
    "/": "⁄",
    "°c": "℃",
    "ك": "ک",
    "": "ʼ",
}
# Punctuation that belongs to a figure or a formula, by the symbol that stands for it in a key.
_SIGNS = {
    "∙": r"(?<=\d)[.·](?=\d)|(?<![\w.])\.(?=\d)",  # 1.5 and .5
    "▴": r"(?<=\d),(?=\d)",
    "∶": r"(?<=\d):(?=\d)",
    "∣": r"(?<=\d)(?! \d{3}(?!\d))[ ,.:;、]+(?=\d)",  # Two figures, though 2 000 is one.
    # A range or a negative number, but no hyphen as in COVID-19. Then a - b, -x and blood type O-.
    "−": r"(?<![a-zа-я]{2})-+(?= ?[$€£¥₩₹₽₮.]?\d)"
    r"|(?<=\b[a-z] )-(?= [a-z]\b)|(?<= )-(?=[a-z]\b)|(?<=\b[a-z])-(?![\w-])",
    "≠": "!=",
}
# Looking ahead for a first character makes the search several times as fast.
_SIGN = re.compile(r"(?=[-.,:;、·!]| \d)(?:(" + ")|(".join(_SIGNS.values()) + "))")
_MAY_HOLD_SIGN = r"\d[ ,.:;、·]+\d|\.\d|- ?\S?\d|(?-u:\b)[a-z] ?-| -[a-z]|!="


def _mongolian_vowels(texts: pl.Series) -> pl.Series:
    """Fold Mongolian's look-alike vowels. Latin y is ү only where vowel harmony calls for it."""
    texts = texts.str.replace_many({"є": "ө", "ѳ": "ө", "θ": "ө", "ї": "ү"})
    front = texts.str.contains("[эө][а-яө]*y|y[а-яө]*[эө]|гyй") & ~texts.str.contains("ү")
    return only(texts, front, lambda rows: rows.str.replace_all("y", "ү"))


# For each `fold` of languages.toml, its function.
_FOLDS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "han": lambda texts: texts.str.replace_many(han.variants("converted")),
    "mongolian": _mongolian_vowels,
    "uyghur": uyghur.guessed_letters,
}


def repeat_key(text: pl.Expr, lang: Language) -> pl.Expr:
    """The hash that a repaired text shares with its near duplicates."""
    return hashed(text.map_batches(partial(_normalised, lang=lang), pl.String, is_elementwise=True))


def _normalised(texts: pl.Series, lang: Language) -> pl.Series:
    if lang.capitals:
        texts = texts.str.replace_many({upper: lower for lower, upper in lang.capitals.items()})
    texts = texts.str.to_lowercase().str.replace_many(_forms())
    if lang.fold:
        texts = _FOLDS[lang.fold](texts)
    elif lang.same_letters:
        texts = texts.str.replace_many(lang.same_letters)
    texts = cyrillic.in_one_script(texts)
    texts = only(texts, _MAY_HOLD_SIGN, lambda rows: pl.Series(map(_with_signs, rows)))
    texts = texts.str.replace_all(f"{BULLET}|{_IGNORED}", "")
    return only(texts, r"\?\?", lambda rows: rows.str.replace_all(r"\?+", "?"))


def _with_signs(text: str) -> str:
    symbols = list(_SIGNS)
    return _SIGN.sub(lambda sign: symbols[sign.groups().index(sign[0])], text)


@cache
def _forms() -> dict[str, str]:
    sized = (chr(point) for block in _SMALL_AND_WIDE for point in block)
    forms = plain_forms() | {form: unicodedata.normalize("NFKC", form) for form in sized}
    forms |= {other: usual for usual, others in _SAME.items() for other in others}
    return {old: new for old, new in forms.items() if old not in (new, "ı")}  # Turkish ı is no i.
