"""Views in which a model restores spans: mBART, DeltaLM, and reconstruction of a pair's second half."""

import numpy as np
import polars as pl

from bitextile.tasks.noise import spans
from bitextile.tasks.noise.spans import Spans
from bitextile.tasks.noise.words import MASK, SEPARATOR, Counts, listed, numbered, seeds, uniform
from bitextile.tasks.views.view import Setting, tag
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.sentences import sentences

SENTINELS = [f"<extra_id_{n}>" for n in range(100)]  # As many as T5 has.


def mbart(rows: pl.DataFrame, lang: Language, setting: Setting) -> pl.DataFrame:
    """Liu et al. (2020): sentences shuffled, and 35% of words masked in spans of Poisson(3.5)."""
    parts = rows.select(sentences(pl.col("text"), lang)).to_series()
    counts = parts.list.len().to_numpy().astype(np.int64)
    owners, places = numbered(counts)
    order = (owners + uniform(seeds(rows["id"], *setting.salt)[owners], "order", places)).argsort()
    shuffled = listed(parts.explode().str.strip_suffix(" ").gather(order), counts).list.join(
        " " * lang.spaced
    )
    masked = spans.poisson(
        setting.words(shuffled.to_frame("text").hstack([rows["id"]]), "text", lang), 0.35, 3.5
    )
    return pl.DataFrame({"input": f"{tag(lang)} " + masked.collapsed(MASK), "target": rows["text"]})


def _corrupted(drawn: Spans, first: Counts) -> tuple[pl.Series, pl.Series]:
    """T5's span corruption: texts with a sentinel for each span, and the sentinels with their spans."""
    numbers = (numbered(drawn.counts)[1] + first[drawn.rows]) % len(SENTINELS)
    marks = pl.Series(SENTINELS).gather(numbers)
    return drawn.collapsed(marks), listed(marks + " " + drawn.texts(), drawn.counts).list.join(" ")


def deltalm_texts(rows: pl.DataFrame, lang: Language, setting: Setting) -> pl.DataFrame:
    """Ma et al. (2021): spans of mean length 3, over 15% of a text."""
    drawn = spans.divided(setting.words(rows, "text", lang), 0.15, 3)
    return pl.DataFrame(_corrupted(drawn, np.zeros(len(rows), np.int64)), ["input", "target"])


def deltalm_pairs(rows: pl.DataFrame, langs: LanguagePair, setting: Setting) -> pl.DataFrame:
    """DeltaLM's translation span corruption: spans over 50% of a concatenated pair."""
    src, tgt = (
        spans.divided(setting.words(rows, side, lang), 0.5, 3)
        for side, lang in zip(("src", "tgt"), langs, strict=True)
    )
    (a, hidden_a), (b, hidden_b) = _corrupted(src, 0 * src.counts), _corrupted(tgt, src.counts)
    return pl.DataFrame({"input": a + f" {SEPARATOR} " + b, "target": hidden_a + " " + hidden_b})


def _reconstructed(rows: pl.DataFrame, side: str, lang: Language, setting: Setting) -> pl.DataFrame:
    """Over training, spans grow from a mean of 2 words to 4, and gaps shrink from 8 to 4."""
    mean, gap = 2 + 2 * setting.progress, 8 - 4 * setting.progress
    drawn = spans.poisson(setting.words(rows, side, lang), mean / (mean + gap), mean, least=1)
    return pl.DataFrame(
        {"input": drawn.collapsed(MASK), "target": rows[side], "masked": drawn.lists()}
    )


def reconstruct_texts(rows: pl.DataFrame, lang: Language, setting: Setting) -> pl.DataFrame:
    return _reconstructed(rows, "text", lang, setting)


def reconstruct_pairs(rows: pl.DataFrame, langs: LanguagePair, setting: Setting) -> pl.DataFrame:
    second = _reconstructed(rows, "tgt", langs[1], setting)
    return second.with_columns(input=rows["src"] + f" {SEPARATOR} " + second["input"])
