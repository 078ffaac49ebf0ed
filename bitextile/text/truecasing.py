"""Giving a sentence's first word the case that it has elsewhere, and capitalising it again."""

from collections.abc import Iterable

import polars as pl

from bitextile.text.languages import Language

_WORD = r"[\p{L}\p{M}]+"
_FIRST = rf"^(?<before>[\p{{P}}\s]*)(?<word>{_WORD})(?<after>.*)$"


def learn(texts: Iterable[pl.Series], lang: Language) -> pl.Series:
    """The capitalised forms of words that are usually in lower case inside a sentence."""
    counts = pl.DataFrame(schema={"word": pl.String, "count": pl.Int64})
    for chunk in texts:
        inner = chunk.str.replace_all(rf"(?:^|[.!?:] )[\p{{P}}\s]*{_WORD}", " ")
        words = inner.str.extract_all(r"\b[\p{Lu}\p{Ll}][\p{L}\p{M}]*").explode().drop_nulls()
        new = words.alias("word").value_counts().cast({"count": pl.Int64})
        counts = pl.concat([counts, new]).group_by("word").sum()
    lower = counts.select(word=_capitalised(pl.col("word"), lang), lower="count").filter(
        counts["word"].str.contains(r"^\p{Ll}[\p{Ll}\p{M}]*$")
    )
    cases = lower.join(counts, on="word", how="left")
    return cases.filter(pl.col("lower") > pl.col("count").fill_null(0))["word"].unique().sort()


def truecase(texts: pl.Series, lowered: pl.Series, lang: Language) -> pl.Series:
    word = pl.col("word")
    return _with_first(
        texts, pl.when(word.is_in(lowered.implode())).then(_lowered(word, lang)).otherwise(word)
    )


def recase(texts: pl.Series, lang: Language) -> pl.Series:
    """Capitalise each first word, unless it has a capital already, as iPhone does."""
    word = pl.col("word")
    return _with_first(
        texts,
        pl.when(word == word.str.to_lowercase()).then(_capitalised(word, lang)).otherwise(word),
    )


def _capitalised(word: pl.Expr, lang: Language) -> pl.Expr:
    return word.str.head(1).replace(lang.capitals).str.to_uppercase() + word.str.slice(1)


def _lowered(word: pl.Expr, lang: Language) -> pl.Expr:
    special = {capital: small for small, capital in lang.capitals.items()}
    return word.str.head(1).replace(special).str.to_lowercase() + word.str.slice(1)


def _with_first(texts: pl.Series, word: pl.Expr) -> pl.Series:
    parts = texts.str.extract_groups(_FIRST).struct.unnest()
    return parts.select(
        pl.concat_str("before", word, "after").fill_null(texts).alias(texts.name)
    ).to_series()
