"""Given or mined texts become pairs, with the same columns whatever their origin."""

import polars as pl

from bitextile.schemas.tables import DRAFT_PAIRS, conform, with_reasons
from bitextile.text.chinese import in_other_script
from bitextile.text.cleaning import clean
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.keys import is_empty, key
from bitextile.text.languages import LanguagePair
from bitextile.text.repairs import NO_REPAIRS, repaired
from bitextile.text.repeats import repeat_key


def draft_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Raw `src` and `tgt` as draft pairs: cleaned, repaired, and with their ids and keys."""
    return prepare_pairs(clean_pairs(rows, langs), langs)


def clean_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Rows as a reader yields them, with clean and repaired text, `repairs` and `reasons`."""
    rows = rows.with_columns(src=clean(rows["src"], langs[0]), tgt=clean(rows["tgt"], langs[1]))
    rows = with_reasons(rows, {"malformed": pl.col("malformed")} if "malformed" in rows else {})
    return repair_pairs(rows, langs)


def repair_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Clean rows with their text repaired, and with the names of the repairs added to `repairs`."""
    return repaired(rows, {"src": langs[0], "tgt": langs[1]})


def join_sides(src: pl.DataFrame, tgt: pl.DataFrame) -> pl.DataFrame:
    """Sentences side by side. Provenance that differs names both sides, as SPDX does licences."""

    def both(column: str, separator: str) -> pl.Expr:
        a, b = src[column], tgt[column]
        joined = pl.concat_str(a, b, separator=separator, ignore_nulls=True)
        return pl.when(a.eq_missing(b)).then(a).otherwise(joined).alias(column)

    provenance = [both(column, " + ") for column in ("source", "domain", "document")]
    provenance.append(both("licence", " AND "))
    repairs = src["repairs"].list.concat(tgt["repairs"]).list.unique().list.sort()
    sides = {"src": src, "tgt": tgt}
    places = [sides[s][name].alias(f"{s}_{name}") for s in sides for name in ("file", "line")]
    return pl.select(*provenance, *places, src=src["text"], tgt=tgt["text"], repairs=repairs)


def prepare_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """Clean rows as draft pairs, with their ids and the key of each side."""
    # The id and the repeat key are the same however the codes are spelled, and whichever comes first.
    sides = sorted(zip(langs, ("src", "tgt"), strict=True), key=lambda side: (side[0].tag, side[1]))
    parts = [part for lang, side in sides for part in (pl.lit(lang.tag), pl.col(side))]
    first, second = (repeat_key(pl.col(side), lang) for lang, side in sides)
    other_script = in_other_script(rows["src"], langs[0]) | in_other_script(rows["tgt"], langs[1])
    pairs = rows.with_columns(
        id=hexadecimal(hashed(pl.concat_str(parts, separator="\t"))),
        src_lang=pl.lit(langs[0].code),
        tgt_lang=pl.lit(langs[1].code),
        src_key=key(pl.col("src")),
        tgt_key=key(pl.col("tgt")),
        repeat_key=first * 31 + second,
        other_script=other_script,
    )
    empty = is_empty(pl.col("src_key")) | is_empty(pl.col("tgt_key"))
    pairs = conform(with_reasons(pairs, {"empty": empty}), DRAFT_PAIRS)
    return pairs.with_columns(
        pl.col("trusted", "unfit", "ruled").fill_null(False),
        pl.col("repairs").fill_null(NO_REPAIRS),
    )
