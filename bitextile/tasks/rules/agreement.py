"""Rules on whether the two sides agree."""

import polars as pl

from bitextile.tasks.rules.registry import Thresholds, rule
from bitextile.text.languages import Language, length_mismatch
from bitextile.text.numbers import conflicting

_PHRASE = 30  # In characters of English. A text this short often goes without its full stop.


@rule("length_ratio")
def length_ratio(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """One side is far longer, after allowing for how compact each script is."""
    mismatch = length_mismatch(src.length(pl.col("src")), tgt.length(pl.col("tgt")))
    return mismatch.exp() > options.max_length_ratio


@rule("numbers")
def numbers(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """Each side has a number that the other lacks."""
    return pl.map_batches(
        ["src", "tgt"], lambda sides: conflicting(sides[0], sides[1], (src, tgt)), pl.Boolean
    )


@rule("copy")
def copy(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """The sides are the same but for case and punctuation."""
    if src.base == tgt.base:  # Between Simplified and Traditional, the conversion is the point.
        return pl.col("src") == pl.col("tgt")
    return pl.col("src_key") == pl.col("tgt_key")


@rule("terminal_punctuation")
def terminal_punctuation(src: Language, tgt: Language, options: Thresholds) -> pl.Expr:
    """One side ends a sentence, and the other is shorter and breaks off."""
    if not (src.final_marks and tgt.final_marks):
        return pl.lit(False)
    a, b = src.length(pl.col("src")), tgt.length(pl.col("tgt"))
    src_ends, tgt_ends = ~src.unfinished(pl.col("src")), ~tgt.unfinished(pl.col("tgt"))
    shorter = length_mismatch(a, b).exp() >= options.max_unfinished_ratio
    shorter &= pl.max_horizontal(a, b) > _PHRASE
    return shorter & pl.when(a > b).then(src_ends & ~tgt_ends).otherwise(tgt_ends & ~src_ends)
