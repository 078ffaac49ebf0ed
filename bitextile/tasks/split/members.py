"""The sentences that a text holds, as keys."""

from collections.abc import Sequence

import polars as pl

from bitextile.text.keys import is_empty, key
from bitextile.text.languages import UNDETERMINED, Language, LanguagePair
from bitextile.text.sentences import sentences

# In characters of English. "Thank you." inside a longer text does not tie it to every other.
SHORTEST_PART = 20
FORMULA = 10
BETWEEN_MARKS = r'(?:\d\.\d|[^.!?。！？؟۔।།᠃"“”«»「」『』])+'


def text_members(texts: pl.DataFrame, lang: Language) -> pl.DataFrame:
    """`row` and `key` for each whole `text`, and for each sentence of one that has several.

    The splitter is cautious, so what stands between any two marks is listed too, as `loose`.
    """
    text = pl.col("text")

    def parts(pieces: pl.Expr) -> pl.DataFrame:
        several = texts.select("row", pieces).filter(text.list.len() > 1).explode("text")
        return several.filter(lang.length(text) >= SHORTEST_PART).select("row", key=key(text))

    firm = pl.concat([texts.select("row", "key"), parts(sentences(text, lang))])
    loose = parts(text.str.extract_all(BETWEEN_MARKS))
    members = pl.concat([firm.with_columns(loose=False), loose.with_columns(loose=True)])
    return members.filter(~is_empty(pl.col("key")))


def linking(members: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """The members that tie pairs together. A loose piece does if it is a whole sentence elsewhere."""
    whole = pl.concat([known, members.filter(~pl.col("loose"))["key"]]).implode()
    return members.filter(~pl.col("loose") | pl.col("key").is_in(whole)).drop("loose")


def keys_in(texts: pl.Series, lang: Language) -> pl.Series:
    """The keys of some texts and of their sentences."""
    return text_members(_keyed(texts), lang).filter(~pl.col("loose"))["key"]


def holding(texts: pl.Series, lang: Language, keys: pl.Series) -> pl.Series:
    """Whether each text is, or holds, a sentence with one of these keys."""
    found = text_members(_keyed(texts), lang).filter(pl.col("key").is_in(keys.implode()))
    return pl.int_range(len(texts), dtype=pl.UInt32, eager=True).is_in(found["row"].implode())


def _keyed(texts: pl.Series) -> pl.DataFrame:
    return texts.to_frame("text").with_row_index("row").with_columns(key=key(pl.col("text")))


def pair_members(pairs: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """The members of both sides of each pair."""
    return pl.concat(
        text_members(pairs.select("row", text=side, key=f"{side}_key"), lang)
        for side, lang in zip(("src", "tgt"), langs, strict=True)
    )


def published_members(rows: pl.DataFrame, langs: Sequence[Language]) -> pl.DataFrame:
    """The members of stored pairs or sentences, from their text alone."""
    known = {lang.code: lang for lang in (*langs, UNDETERMINED)}
    sides = (("text", "lang"), ("src", "src_lang"), ("tgt", "tgt_lang"))
    texts = pl.concat(
        rows.select("row", text=a, lang=b).drop_nulls() for a, b in sides if a in rows
    )
    return pl.concat(
        text_members(own.with_columns(key=key(pl.col("text"))), known[code])
        for (code,), own in texts.group_by("lang")
    )
