"""Word links for pairs."""

from collections.abc import Iterator, Sequence

import polars as pl

from bitextile.errors import InputError
from bitextile.models import encoder
from bitextile.pipeline.files.job import Job, Pairs
from bitextile.progress import progress
from bitextile.schemas.frames import rebatched
from bitextile.tasks.align.links import LONGEST, word_links
from bitextile.tasks.align.methods import METHODS
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language
from bitextile.text.words import words

_CHUNK = 1_024
_LINKS = pl.List(pl.Array(pl.UInt32, 2))


def align(
    job: Job, pairs: Pairs, codes: Sequence[str], tokenized: bool, method: str, layer: int | None
) -> Iterator[pl.DataFrame]:
    """For every row in order: `src_words`, `tgt_words` and the `links` between them, from 0."""
    if method not in METHODS:
        raise InputError(f"{method} is not a method. Choose from: {', '.join(METHODS)}.")
    langs = job.pair(codes, encoded=True)
    found, frames = job.open(pairs, langs)
    read = job.tools.cache.spill(
        _checked(rows, found.names[0]).select(
            **_divided("src", rows, langs[0], tokenized),
            **_divided("tgt", rows, langs[1], tokenized),
        )
        for rows in frames
    )
    name = job.tools.vectors(langs[0]).model
    model = encoder.load(name)
    if layer is None:  # SimAlign found layer 8 of 12 best for masked language models.
        layer = encoder.LABSE_LAYER if encoder.is_labse(name) else 2 * model.depth // 3
    with progress("Aligning", 2 * read.count()) as advance:
        for rows in rebatched(read, _CHUNK):
            texts = [*rows["src"], *rows["tgt"]]
            tokens = model.encode(texts, advance, layer=layer, vectors=False).tokens
            sides = zip(tokens[: len(rows)], tokens[len(rows) :], strict=True)
            links = [
                word_links((src, tgt), (src_words, tgt_words), own, method)
                for (src, src_words, tgt, tgt_words), own in zip(rows.rows(), sides, strict=True)
            ]
            yield rows.select("src_words", "tgt_words", links=pl.Series(links, dtype=_LINKS))


def _checked(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    too_long = rows.filter(pl.any_horizontal(pl.col("src", "tgt").str.len_chars() > LONGEST))
    if len(too_long):
        raise InputError(
            f"{name}, line {too_long['line'][0]}, has a side of over {LONGEST:,} characters.\n"
            "Pair its sentences first, with: bitextile mine --documents"
        )
    return rows


def _divided(
    side: str, rows: pl.DataFrame, lang: Language, tokenized: bool
) -> dict[str, pl.Series]:
    """One side's text and its words. A malformed row has neither."""
    raw = rows.select(pl.when(~pl.col("malformed")).then(side).fill_null("")).to_series()
    if not tokenized:
        return {side: (text := clean(raw, lang)), f"{side}_words": words(text, lang)}
    # Cleaning the whole text could merge or drop the user's tokens, and so shift their numbers.
    given = raw.str.extract_all(r"[^ \r]+")
    own = given.list.eval(
        pl.element().map_batches(lambda tokens: clean(tokens, lang), pl.String, is_elementwise=True)
    )
    return {side: own.list.join(" "), f"{side}_words": own}
