"""The sentences that a text holds, as keys."""

import polars as pl

from bitextile.text.keys import is_empty, key
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.sentences import sentences

# In characters of English. "Thank you." inside a longer text does not tie it to every other.
_SHORTEST_PART = 20


def text_members(texts: pl.DataFrame, lang: Language) -> pl.DataFrame:
    """`row` and `key` for each whole `text`, and for each sentence of one that has several."""
    text = pl.col("text")
    parts = (
        texts.select("row", sentences(text, lang))
        .filter(text.list.len() > 1)
        .explode("text")
        .filter(lang.length(text) >= _SHORTEST_PART)
        .select("row", key=key(text))
    )
    return pl.concat([texts.select("row", "key"), parts]).filter(~is_empty(pl.col("key")))


def pair_members(pairs: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    """The members of both sides of each pair."""
    return pl.concat(
        text_members(pairs.select("row", text=side, key=f"{side}_key"), lang)
        for side, lang in zip(("src", "tgt"), langs, strict=True)
    )
