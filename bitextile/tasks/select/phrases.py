"""Phrases to translate in place of whole sentences (Miura et al. 2016)."""

import polars as pl

from bitextile.tasks.select.ngrams import ORDERS
from bitextile.text.languages import Language
from bitextile.text.words import stretches


def phrases(texts: pl.Series, lang: Language) -> pl.DataFrame:
    """Each `text` of two to four words that no mark divides, with the first `row` that holds it."""
    words = pl.DataFrame({"word": stretches(texts, lang)}).with_row_index("row").explode("word")
    word = pl.when(pl.col("word").str.contains(r"\p{L}")).then("word")
    by_order = (
        words.select("row", text=pl.concat_str(word.shift(-n).over("row") for n in range(order)))
        for order in ORDERS[1:]
    )
    rows = pl.concat(by_order).drop_nulls().with_columns(pl.col("text").str.strip_chars_end())
    return rows.unique("text", keep="first", maintain_order=True)
