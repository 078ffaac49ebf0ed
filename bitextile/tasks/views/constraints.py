"""Lexical constraints: phrases that a translation must hold, written after its source."""

import numpy as np
import polars as pl

from bitextile.tasks.noise import spans
from bitextile.tasks.noise.words import SEPARATOR, listed, numbered, uniform
from bitextile.tasks.views.view import Setting
from bitextile.text.languages import Language, LanguagePair

_SHARES = (0.4, 0.1, 0.2, 0.2, 0.1)  # Of pairs with 0 to 4 phrases.
_LONGEST = 3


def constraints(rows: pl.DataFrame, langs: LanguagePair, setting: Setting) -> pl.DataFrame:
    terms = (
        _sampled(rows, langs[1], setting)
        if setting.glossary is None
        else _looked_up(rows, langs, setting.glossary)
    )
    return pl.DataFrame({"target": rows["tgt"], "terms": terms}).select(
        pl.concat_list(rows["src"], "terms").list.join(f" {SEPARATOR} ").alias("input"),
        "target",
        "terms",
    )


def _sampled(rows: pl.DataFrame, lang: Language, setting: Setting) -> pl.Series:
    """Draw phrases of one to three words from each reference, in a seeded random order."""
    text = setting.words(rows, "tgt", lang)
    counts = np.cumsum(_SHARES).searchsorted(uniform(text.seeds, "phrases"), "right")
    owners, places = numbered(counts)
    # In a short sentence they are shorter, so that as many fit.
    longest = ((text.lengths + 1) // counts.clip(1) - 1).clip(1, _LONGEST)[owners]
    lengths = (1 + longest * uniform(text.seeds[owners], "length", places)).astype(np.int64)
    phrases = spans.placed(text, counts, lengths)
    bare = phrases.texts().str.replace_all(r"^[\p{P}\s]+|[\p{P}\s]+$", "")
    order = (
        phrases.rows + uniform(text.seeds[phrases.rows], "order", numbered(phrases.counts)[1])
    ).argsort()
    return listed(bare.gather(order), phrases.counts).list.filter(pl.element() != "")


def _bounded(texts: pl.Expr, lang: Language) -> pl.Expr:
    """Lower-case texts and pad their words with spaces, so that a term matches only whole words."""
    if not lang.spaced or lang.joins_particles:
        return texts.str.to_lowercase()
    spaced = texts.str.to_lowercase().str.replace_all(r"[\p{P}\s]+", " ")
    return " " + spaced.str.strip_chars(" ") + " "


def _looked_up(rows: pl.DataFrame, langs: LanguagePair, glossary: pl.DataFrame) -> pl.Series:
    """The glossary's translations of each source's terms, where the reference uses them."""
    entries = glossary.select(key=_bounded(pl.col("src"), langs[0]), term="tgt")
    keys = _bounded(pl.col("src"), langs[0]).str.extract_many(
        entries["key"].unique().to_list(), overlapping=True
    )
    matches = (
        rows.select("tgt", key=keys)
        .with_row_index("row")
        .explode("key")
        .join(entries, on="key", maintain_order="left_right")
    )
    matches = matches.filter(is_met(pl.col("tgt"), pl.col("term"), langs[1])).unique(
        ["row", "term"], maintain_order=True
    )
    return listed(matches["term"], np.bincount(matches["row"].to_numpy(), minlength=len(rows)))


def is_met(texts: pl.Expr, terms: pl.Expr, lang: Language) -> pl.Expr:
    return _bounded(texts, lang).str.contains(_bounded(terms, lang), literal=True)


def share_met(hypotheses: pl.Series, inputs: pl.Series, lang: Language) -> float | None:
    """The share of the terms after each input's separators that its translation holds."""
    terms = inputs.str.split(SEPARATOR).list.slice(1)
    rows = pl.DataFrame({"text": hypotheses, "term": terms}).explode("term").drop_nulls()
    return rows.select(is_met(pl.col("text"), pl.col("term").str.strip_chars(), lang).mean()).item()
