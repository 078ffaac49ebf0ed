"""Folding gives a trainer one form of each character, and its reverse restores a language's own.

It is never NFKC, which would destroy the spaces and joiners that carry grammar.
"""

import unicodedata
from functools import cache

import polars as pl

from bitextile.text.languages import Language

# Ligatures, full-width ASCII and half-width katakana.
_COMPATIBLE = (range(0xFB00, 0xFB07), range(0xFF01, 0xFFA0))
_CIRCLED = (range(0x2460, 0x2474), range(0x24EA, 0x2500), range(0x2776, 0x2794))
_CLOSING, _OPENING = r"[\p{Pe},.;:!?%،؛؟]", r"\p{Ps}"
_WIDE = r"[\u3001-\u303f\uff01-\uff60“”]"


@cache
def forms() -> dict[str, str]:
    """Map each compatibility character, such as ， or ①, to its plain form."""
    compatible = (chr(point) for block in _COMPATIBLE for point in block)
    circled = (chr(point) for block in _CIRCLED for point in block)
    return {form: unicodedata.normalize("NFKC", form) for form in compatible} | {
        form: str(int(unicodedata.numeric(form))) for form in circled
    }


def fold(texts: pl.Series) -> pl.Series:
    """Clean texts with ， as , and ① as 1. Marks that ASCII lacks, such as 。 and “, stay."""
    return texts.str.replace_many(forms()).str.normalize("NFC")


def unfold(texts: pl.Series, lang: Language) -> pl.Series:
    """Folded or tokenised texts with the language's own marks and spacing."""
    texts = close_up(texts, lang)
    if not lang.wide_marks:
        return texts
    native = rf"[{lang.letters}”’」』》。]"
    texts = texts.str.replace_all(rf"\(([^()]*{native}[^()]*)\)", "（${1}）")
    for wide in lang.wide_marks:
        mark = pl.escape_regex(forms()[wide])
        # A mark between Latin letters or digits, as in 1,000 or 10:30, is theirs.
        texts = texts.str.replace_all(rf"({native}|{_WIDE}){mark}", f"${{1}}{wide}")
        texts = texts.str.replace_all(rf"{mark} ?({native}|[“「])", f"{wide}${{1}}")
    return close_up(texts, lang)


def close_up(texts: pl.Series, lang: Language) -> pl.Series:
    """Take out the spaces that the language does not write."""
    texts = texts.str.replace_all(f" ({_CLOSING})", "${1}").str.replace_all(
        f"({_OPENING}) ", "${1}"
    )
    if lang.spaced:
        return texts
    tight = rf"([{lang.letters}]|{_WIDE})"
    return texts.str.replace_all(f"{tight} ", "${1}").str.replace_all(f" {tight}", "${1}")
