"""What an annotator is shown beside a sentence. None of it is private or from a test set."""

import json
from collections.abc import Sequence

import polars as pl

from bitextile.corpus.pool import Pool
from bitextile.errors import InputError
from bitextile.models import translate
from bitextile.schemas.tables import PASSED
from bitextile.tasks.select.likeness import Likeness
from bitextile.tasks.select.ngrams import Texts
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair

_SIMILAR_PAIRS, _LEAST_LIKENESS = 3, 0.15


def with_neighbours(pool: Pool, lang: Language, picked: pl.DataFrame) -> pl.DataFrame:
    """Add `before` and `after`: the adjacent sentences, or for a phrase the rest of its sentence."""
    sentences = pool.text(lang)
    files = sentences.take(picked["row"], ["file"])["file"]
    last, held = sentences.count() - 1, pool.held_rows(lang).cast(pl.Int64).implode()
    is_phrase = pl.col("text") != pl.col("sentence")
    around_phrase = pl.col("sentence").str.splitn(pl.col("text"), 2).struct
    for side, (name, offset) in enumerate((("before", -1), ("after", 1))):
        rows = picked["row"].cast(pl.Int64) + offset
        adjacent = sentences.take(rows.clip(0, last), ("text", "file", "reasons"))
        passes = adjacent.select(PASSED).to_series()
        may_show = rows.is_between(0, last) & passes & ~rows.is_in(held)
        same_file = files == adjacent["file"]
        neighbour = pl.when(pl.lit(may_show & same_file)).then(adjacent["text"])
        context = pl.when(is_phrase).then(around_phrase[side]).otherwise(neighbour)
        picked = picked.with_columns(context.alias(name))
    return picked


def with_similar(pool: Pool, langs: LanguagePair, items: pl.DataFrame) -> pl.DataFrame:
    """Add `similar`: the training pairs that are most like each item, as JSON."""
    train = pool.pairs(langs, "train").filter(PASSED)["src", "tgt"]
    index, queries = Likeness(Texts(train["src"], langs[0])), Texts(items["src"], langs[0])

    def similar(row: int) -> str:
        nearest = index.nearest(queries.one(row), _SIMILAR_PAIRS)
        pairs = [train.row(n) for n, likeness in nearest if _LEAST_LIKENESS <= likeness < 1]
        return json.dumps(pairs, ensure_ascii=False)

    return items.with_columns(similar=pl.Series(map(similar, range(len(items)))))


def with_drafts(models: Sequence[str], langs: LanguagePair, items: pl.DataFrame) -> pl.DataFrame:
    """Add `draft`: the first model's translation of each item."""
    if not models:
        raise InputError("Drafts need a translator. Name one with --model, or run backtranslate.")
    drafts = translate.best(translate.load(models[0], langs), items["src"], translate.Decoding())
    return items.with_columns(draft=clean(drafts, langs[1]).replace("", None))
