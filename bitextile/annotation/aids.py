"""What an annotator is shown beside a sentence. None of it is private or from a test set."""

import json
from collections.abc import Sequence

import polars as pl

from bitextile.corpus.pool import Pool
from bitextile.errors import InputError
from bitextile.models import translate
from bitextile.refresh import steps
from bitextile.schemas.tables import PASSED
from bitextile.tasks.select.likeness import Likeness
from bitextile.tasks.select.ngrams import Texts
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair

_SIMILAR, _LEAST_LIKENESS = 3, 0.15


def with_neighbours(pool: Pool, lang: Language, picked: pl.DataFrame) -> pl.DataFrame:
    """Add each sentence's neighbours in its file. A phrase's are the rest of its sentence."""
    sentences = steps.read_text(pool.workspace, lang)
    file = pl.col("source").str.replace(r":\d+$", "")
    last, is_phrase = sentences.count() - 1, pl.col("text") != pl.col("sentence")
    parts = pl.col("sentence").str.splitn(pl.col("text"), 2).struct
    for side, (name, step) in enumerate((("before", -1), ("after", 1))):
        rows = picked["row"].cast(pl.Int64) + step
        near = sentences.take(rows.clip(0, last), ("text", "source", "reasons"))
        shown = (
            rows.is_between(0, last)
            & near.select(PASSED).to_series()
            & ~rows.is_in(pool.held_rows(lang).cast(pl.Int64).implode())
        )
        neighbour = pl.when(pl.lit(shown) & (file == near.select(file).to_series())).then(
            near["text"]
        )
        picked = picked.with_columns(
            pl.when(is_phrase).then(parts[side]).otherwise(neighbour).alias(name)
        )
    return picked


def with_similar(pool: Pool, langs: LanguagePair, items: pl.DataFrame) -> pl.DataFrame:
    """Add the training pairs that are most like each item, as JSON."""
    train = pool.pairs(langs, "train").filter(PASSED)["src", "tgt"]
    index, queries = Likeness(Texts(train["src"], langs[0])), Texts(items["src"], langs[0])

    def similar(row: int) -> str:
        found = index.nearest(queries.one(row), _SIMILAR)
        return json.dumps(
            [train.row(n) for n, like in found if _LEAST_LIKENESS <= like < 1], ensure_ascii=False
        )

    return items.with_columns(similar=pl.Series(map(similar, range(len(items)))))


def with_drafts(models: Sequence[str], langs: LanguagePair, items: pl.DataFrame) -> pl.DataFrame:
    if not models:
        raise InputError("Drafts need a translator. Name one with --model, or run backtranslate.")
    found = translate.load(models[0], langs).translate(items["src"].to_list(), translate.Decoding())
    return items.with_columns(
        draft=clean(pl.Series([own[0].text for own in found]), langs[1]).replace("", None)
    )
