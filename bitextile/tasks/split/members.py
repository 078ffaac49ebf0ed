"""A pair's "members": the keys of the sentences in it, which tie it to other pairs."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from bitextile.schemas.frames import among
from bitextile.text.keys import is_empty, key
from bitextile.text.languages import UNDETERMINED, Language, LanguagePair
from bitextile.text.sentences import sentences

# In characters of English. "Thank you." inside a longer text does not tie it to every other.
SHORTEST_PART = 20
FORMULA = 10
"""Wording that this many different texts share is a formula, and ties none of them together."""
BETWEEN_MARKS = r'(?:\d\.\d|[^.!?。！？؟۔।།᠃"“”«»「」『』])+'


def text_members(texts: pl.DataFrame, lang: Language) -> pl.DataFrame:
    """`row` and `key` for each whole `text`, and for each sentence of one that has several.

    A sentence has the key of the text that it is `within`. The splitter is cautious, so what stands
    between any two marks is listed too, as `loose`.
    """
    text = pl.col("text")

    def parts(pieces: pl.Expr) -> pl.DataFrame:
        several = (
            texts.select("row", pieces, within="key").filter(text.list.len() > 1).explode("text")
        )
        long = several.filter(lang.length(text) >= SHORTEST_PART)
        return long.select("row", key=key(text), within="within")

    whole = texts.select("row", "key", within=pl.lit(None, pl.UInt64))
    firm = pl.concat([whole, parts(sentences(text, lang))])
    loose = parts(text.str.extract_all(BETWEEN_MARKS))
    members = pl.concat([firm.with_columns(loose=False), loose.with_columns(loose=True)])
    return members.filter(~is_empty(pl.col("key")))


def linking(members: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """The members that tie pairs together: every whole text, and its parts that are no formula.

    A loose piece does so only if it is a whole sentence elsewhere.
    """
    whole = pl.concat([known, members.filter(~pl.col("loose"))["key"]]).implode()
    members = members.filter(~pl.col("loose") | pl.col("key").is_in(whole))
    holders = members.drop_nulls().group_by("key").agg(pl.col("within").n_unique())
    formulas = holders.filter(pl.col("within") >= FORMULA)["key"].implode()
    return members.filter(pl.col("within").is_null() | ~pl.col("key").is_in(formulas))["row", "key"]


def keys_in(texts: pl.Series, lang: Language) -> pl.Series:
    """The keys of some texts and of their sentences."""
    keyed = texts.to_frame("text").with_row_index("row").with_columns(key=key(pl.col("text")))
    return text_members(keyed, lang).filter(~pl.col("loose"))["key"]


def pair_members(pairs: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """The members of both sides of each pair."""
    members = pl.concat(
        text_members(pairs.select("row", text=side, key=f"{side}_key"), lang)
        for side, lang in zip(("src", "tgt"), langs, strict=True)
    )
    return members.unique(["row", "key", "within"], keep="first", maintain_order=True)


def _lacking(keys: pl.Series, others: pl.Series) -> pl.Series:
    """The keys that are not among the others. With millions, sorting is far faster than hashing."""
    wanted, known = np.sort(keys.to_numpy()), np.sort(others.to_numpy())
    return pl.Series(wanted[known.take(known.searchsorted(wanted), mode="clip") != wanted])


def undecided(
    members: pl.DataFrame, previous: pl.DataFrame, declared: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `linking` members of the pairs whose split is in question, and their `previous` splits.

    Any other pair stays in train: all its sentences are there, and none is in a `declared` row.
    After a first version that is nearly every pair, so splitting costs what has changed.
    """
    if previous.is_empty():
        return linking(members, previous["key"]), previous
    tested = previous.filter(pl.col("split") != "train")["key"]
    claimed = pl.concat([tested, members.filter(among("row", declared))["key"]])
    open_keys = pl.concat([claimed, _lacking(members["key"], previous["key"])])
    unsettled = members.filter(among("key", open_keys))
    rows = linking(unsettled, previous.filter(among("key", claimed))["key"])["row"]
    keys = members.filter(among("row", rows))["key"]
    known = previous.filter(among("key", keys))
    return linking(members.filter(among("key", keys)), known["key"]).filter(
        among("row", rows)
    ), known


def published_members(rows: pl.DataFrame, langs: Sequence[Language]) -> pl.DataFrame:
    """The members of stored pairs or sentences, from their text alone."""
    known = {lang.code: lang for lang in (*langs, UNDETERMINED)}
    sides = (("text", "lang"), ("src", "src_lang"), ("tgt", "tgt_lang"))
    texts = pl.concat(
        rows.select("row", text=a, lang=b).drop_nulls() for a, b in sides if a in rows
    )
    return pl.concat(
        text_members(rows.with_columns(key=key(pl.col("text"))), known[code])
        for (code,), rows in texts.group_by("lang")
    )
