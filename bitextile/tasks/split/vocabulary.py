"""How much of a test set's vocabulary the training data lacks."""

from collections.abc import Iterable

import polars as pl

from bitextile.text.languages import Language
from bitextile.text.words import plain_words


def unseen_rates(
    test: pl.DataFrame, train: Iterable[pl.Series], lang: Language
) -> dict[str, float]:
    """For each `domain` of a test set's `text`, the share of its words that no training text has."""
    words = test.select("domain", word=plain_words(test["text"], lang)).explode("word").drop_nulls()
    unseen = words["word"].unique()
    for texts in train:
        if unseen.is_empty():
            break
        # Few words stay unseen for long, and searching for them costs less than dividing each text.
        likely = texts.filter(texts.str.to_lowercase().str.contains_any(unseen.to_list()))
        unseen = unseen.filter(
            ~unseen.is_in(plain_words(likely, lang).explode().unique().implode())
        )
    rates = words.group_by("domain").agg(pl.col("word").is_in(unseen.implode()).mean())
    return dict(rates.iter_rows())
