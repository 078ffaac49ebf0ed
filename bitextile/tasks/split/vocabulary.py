"""How much of a test set's vocabulary the training data lacks."""

import polars as pl

from bitextile.text.languages import Language
from bitextile.text.words import plain_words


def words_by_domain(test: pl.DataFrame, lang: Language) -> pl.DataFrame:
    """A row for each `word` of each `text`, with its `domain`."""
    return test.select("domain", word=plain_words(test["text"], lang)).explode("word").drop_nulls()


def lacking(words: pl.Series, texts: pl.Series, lang: Language) -> pl.Series:
    """Those of some words that are in none of some texts."""
    if words.is_empty():
        return words
    # Few words stay unseen for long, and searching for them costs less than dividing each text.
    likely = texts.filter(texts.str.to_lowercase().str.contains_any(words.to_list()))
    return words.filter(~words.is_in(plain_words(likely, lang).explode().unique().implode()))


def shares(words: pl.DataFrame, unseen: pl.Series) -> dict[str, float]:
    """For each `domain`, the share of its words that are among the `unseen`."""
    return dict(words.group_by("domain").agg(pl.col("word").is_in(unseen.implode()).mean()).rows())
