"""Whether two texts state different numbers, however each writes them.

Either side may spell a number out, or leave it to the context. So there is a conflict only when
each side has a number that the other lacks.
"""

from collections import defaultdict
from decimal import Decimal

import polars as pl

from bitextile.text import numerals
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.numerals import FIGURES, Mention


def conflicting(src: pl.Series, tgt: pl.Series, langs: LanguagePair) -> pl.Series:
    """Whether the numbers of each pair of texts conflict."""
    pairs = pl.DataFrame({"src": src, "tgt": tgt}).with_row_index("row")
    sides = dict(zip(("src", "tgt"), langs, strict=True))
    for side, lang in sides.items():
        pairs = pairs.filter(numerals.has_number(pl.col(side), lang))
    pairs = pairs.with_columns(
        src=_comparable("src", "tgt", langs), tgt=_comparable("tgt", "src", langs[::-1])
    )
    # Most pairs write their numbers alike, and never reach Python.
    figures = {side: numerals.extract(pl.col(side), lang) for side, lang in sides.items()}
    pairs = pairs.with_columns(a=figures["src"], b=figures["tgt"]).filter(
        pl.col("a").list.set_difference("b").list.len() > 0,
        pl.col("b").list.set_difference("a").list.len() > 0,
    )
    rows = [
        row
        for row, src_text, tgt_text, a, b in pairs.iter_rows()
        if _conflict((src_text, tgt_text), (a, b), langs)
    ]
    return pl.repeat(False, len(src), eager=True).scatter(rows, True)


def _comparable(side: str, other: str, langs: tuple[Language, ...]) -> pl.Expr:
    """Normalise a side's figures, and drop measures, such as miles, that the other side converts."""
    lang, other_lang = langs
    text = numerals.respelled(pl.col(side), lang)
    if not lang.measures:
        return text
    amounts = rf"(?:{FIGURES} ?\S{{1,3}} ?)?{FIGURES}[ -]?(?:{lang.measures})(?:[ -]\d+)?"
    unconverted = pl.col(other).str.contains(other_lang.measures or "$.")
    return pl.when(unconverted).then(text).otherwise(text.str.replace_all(amounts, ""))


def _conflict(
    texts: tuple[str, str], written: tuple[list[str], list[str]], langs: LanguagePair
) -> bool:
    a, b = (
        [numerals.read(text, lang) for text in side]
        for side, lang in zip(written, langs, strict=True)
    )
    if _discounts_differ(a, b):
        return True
    if not (_lacks(b, a, langs[::-1]) and _lacks(a, b, langs)):
        return False
    a, b = (
        a + numerals.spelled_out(texts[0], langs[0]),
        b + numerals.spelled_out(texts[1], langs[1]),
    )
    return _lacks(b, a, langs[::-1]) and _lacks(a, b, langs)


def _discounts_differ(*sides: list[Mention]) -> bool:
    """Whether both sides state discounts, and share none: 8折 is 80% of the price, not 80% off."""
    a, b = ({m.percent_off for m in side if m.percent_off is not None} for side in sides)
    return bool(a and b) and a.isdisjoint(b)


def _lacks(text: list[Mention], other: list[Mention], langs: LanguagePair) -> bool:
    """Whether `other` states a number that nothing in `text` explains."""
    written = {value for mention in text for value in mention.values | mention.parts}
    known = written.union(*(mention.implied for mention in text))
    by_digits = defaultdict(list)
    for value in known:
        by_digits[_significant(value)].append(value)
    return any(
        mention.stated
        and known.isdisjoint(mention.values)
        and not (mention.parts and mention.parts <= written)
        and not any(
            _scaled(a, b, langs) for b in mention.values for a in by_digits[_significant(b)]
        )
        for mention in other
    )


def _scaled(a: Decimal, b: Decimal, langs: LanguagePair) -> bool:
    """Whether two values with the same digits could differ only by a word such as "million".

    That is assumed only where the table lists no magnitude words for the language.
    """
    small, large, lang = (a, b, langs[0]) if a < b else (b, a, langs[1])
    return not lang.magnitudes and 0 < small * 1000 <= large


def _significant(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits
