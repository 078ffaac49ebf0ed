"""Rules on whether the two sides agree."""

from collections.abc import Callable

import polars as pl

from bitextile.tasks.rules.registry import Thresholds, rule, where_pair
from bitextile.text import addresses, placeholders, quantities
from bitextile.text.languages import Language, LanguagePair, length_mismatch, relative_length
from bitextile.text.numbers import conflicting
from bitextile.text.repeats import repeat_key

_PHRASE = 30  # In characters of English. A text this short often goes without its full stop.


@rule("length_ratio")
def length_ratio(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """One side is far longer, after allowing for how compact each script is."""
    ratio = relative_length(src.length(pl.col("src")), tgt.length(pl.col("tgt")))
    most = options.max_length_ratio
    return ~ratio.is_between(1 / (most * src.terseness), most * tgt.terseness)


@rule("numbers")
def numbers(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """Each side has a number that the other lacks, and has not converted."""
    langs = src, tgt
    suspect = _on_sides(lambda a, b: conflicting(a, b, langs))
    return where_pair(
        suspect, lambda a, b: conflicting(*quantities.without_conversions(a, b, langs), langs)
    )


@rule("currency")
def currency(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """The same amount is in another currency."""
    return _on_sides(lambda a, b: quantities.conflicting(a, b, (src, tgt), "currency"))


@rule("unit")
def unit(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """The same figure has another unit."""
    return _on_sides(lambda a, b: quantities.conflicting(a, b, (src, tgt), "unit"))


@rule("web_address")
def web_address(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """Each side has a web address that the other lacks."""
    suspect = pl.all_horizontal(pl.col("src", "tgt").str.contains(addresses.SIGN))
    return where_pair(suspect, _each_pair(addresses.conflict, (src, tgt)))


@rule("placeholders")
def other_placeholders(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """One side has a placeholder, such as %s or {name}, that the other lacks."""
    suspect = pl.any_horizontal(pl.col("src", "tgt").str.contains(placeholders.SIGN))
    return where_pair(suspect, _each_pair(placeholders.conflict, (src, tgt)))


@rule("copy")
def copy(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """The sides are the same but for case and punctuation."""
    if src.base == tgt.base:  # Between Simplified and Traditional, the conversion is the point.
        return pl.col("src") == pl.col("tgt")

    def same_characters(a: pl.Series, b: pl.Series) -> pl.Series:
        """A key takes 図書館 for 图书馆, though the one translates the other."""
        same = pl.select(repeat_key(pl.lit(a), src) == repeat_key(pl.lit(b), src)).to_series()
        return same | ~a.str.contains(r"\p{Han}")

    return where_pair(pl.col("src_key") == pl.col("tgt_key"), same_characters)


@rule("terminal_punctuation")
def terminal_punctuation(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """One side ends a sentence, and the other is shorter and breaks off."""
    if not (src.final_marks and tgt.final_marks):
        return pl.lit(False)
    a, b = src.length(pl.col("src")), tgt.length(pl.col("tgt"))
    src_ends, tgt_ends = ~src.unfinished(pl.col("src")), ~tgt.unfinished(pl.col("tgt"))
    shorter = length_mismatch(a, b).exp() >= options.max_unfinished_ratio
    shorter &= pl.max_horizontal(a, b) > _PHRASE
    # Where titles and clauses end in the same mark, it does not show that a sentence has ended.
    tgt_breaks_off = src_ends & ~tgt_ends & (not src.marks_titles)
    src_breaks_off = tgt_ends & ~src_ends & (not tgt.marks_titles)
    return shorter & pl.when(a > b).then(tgt_breaks_off).otherwise(src_breaks_off)


def _on_sides(check: Callable[[pl.Series, pl.Series], pl.Series]) -> pl.Expr:
    return pl.map_batches(["src", "tgt"], lambda sides: check(*sides), pl.Boolean)


def _each_pair(
    check: Callable[[str, str, LanguagePair], bool], langs: LanguagePair
) -> Callable[[pl.Series, pl.Series], pl.Series]:
    return lambda src, tgt: pl.Series(
        [check(a, b, langs) for a, b in zip(src, tgt, strict=True)], dtype=pl.Boolean
    )
