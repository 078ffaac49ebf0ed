"""Rules on whether the two sides agree."""

import polars as pl

from bitextile.tasks.rules.registry import RuleOptions, rule
from bitextile.text.languages import Language, length_mismatch
from bitextile.text.numbers import conflicting


@rule("length_ratio")
def length_ratio(src: Language, tgt: Language, options: RuleOptions) -> pl.Expr:
    """One side is far longer, after allowing for how compact each script is."""
    mismatch = length_mismatch(src.length(pl.col("src")), tgt.length(pl.col("tgt")))
    return mismatch.exp() > options.max_length_ratio


@rule("numbers")
def numbers(src: Language, tgt: Language, options: RuleOptions) -> pl.Expr:
    """Each side has a number that the other lacks."""
    return pl.map_batches(
        ["src", "tgt"], lambda sides: conflicting(sides[0], sides[1], (src, tgt)), pl.Boolean
    )


@rule("copy")
def copy(src: Language, tgt: Language, options: RuleOptions) -> pl.Expr:
    """The sides are the same but for case and punctuation."""
    return pl.col("src_key") == pl.col("tgt_key")
