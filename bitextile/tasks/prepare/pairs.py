"""Given or mined texts become pairs, with the same columns whatever their origin."""

import polars as pl

from bitextile.schemas.tables import DRAFT_PAIRS, conform, with_reasons
from bitextile.text.cleaning import clean
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.keys import is_empty, key, repeat_key
from bitextile.text.languages import LanguagePair


def clean_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Rows as a reader yields them, with clean text and with `reasons`."""
    rows = rows.with_columns(src=clean(rows["src"], langs[0]), tgt=clean(rows["tgt"], langs[1]))
    return with_reasons(rows, {"malformed": pl.col("malformed")}).drop("malformed")


def join_sides(src: pl.DataFrame, tgt: pl.DataFrame) -> pl.DataFrame:
    """Sentences side by side. Provenance that differs names both sides, as SPDX does licences."""

    def both(column: str, separator: str) -> pl.Expr:
        a, b = src[column], tgt[column]
        joined = pl.concat_str(a, b, separator=separator, ignore_nulls=True)
        return pl.when(a.eq_missing(b)).then(a).otherwise(joined).alias(column)

    provenance = both("source", " + "), both("domain", " + "), both("licence", " AND ")
    return pl.select(*provenance, src=src["text"], tgt=tgt["text"])


def prepare_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Clean rows as draft pairs, with their ids and the key of each side."""
    # The id is the same however the codes are spelled, and whichever language comes first.
    sides = sorted(zip((lang.tag for lang in langs), ("src", "tgt"), strict=True))
    parts = [part for tag, side in sides for part in (pl.lit(tag), pl.col(side))]
    pairs = rows.with_columns(
        id=hexadecimal(hashed(pl.concat_str(parts, separator="\t"))),
        src_lang=pl.lit(langs[0].code),
        tgt_lang=pl.lit(langs[1].code),
        src_key=key(pl.col("src")),
        tgt_key=key(pl.col("tgt")),
    )
    both = pl.col("src_key") * 31 + pl.col("tgt_key")
    pairs = pairs.with_columns(repeat_key=repeat_key(both, pl.col("src")))
    empty = is_empty(pl.col("src_key")) | is_empty(pl.col("tgt_key"))
    pairs = conform(with_reasons(pairs, {"empty": empty}), DRAFT_PAIRS)
    return pairs.with_columns(pl.col("trusted").fill_null(False))
