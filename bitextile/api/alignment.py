"""Word links for pairs."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from bitextile.api.job import Job, Pairs, job
from bitextile.api.options import Keywords
from bitextile.api.outputs import streamable
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.models import encoder
from bitextile.progress import Advance, progress
from bitextile.schemas.frames import rebatched
from bitextile.tasks.align.links import LONGEST, word_links
from bitextile.tasks.align.methods import METHODS
from bitextile.tasks.align.statistical import Aligner
from bitextile.tasks.noise.words import listed
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import words

Links = list[list[tuple[int, int]]] | pl.Series
Linker = Callable[[pl.DataFrame, Advance], Links]

_BY_TRANSLATOR = ("attention", "masking")
_CHUNK, _FITTED = 1_024, 200_000
_LINKS = pl.List(pl.Array(pl.UInt32, 2))


@streamable
def align(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    tokenized: bool = False,
    method: str = "context",
    layer: int | None = None,
    model: str | Path | None = None,
    **options: Unpack[Keywords],
) -> Iterator[pl.DataFrame]:
    """Link the words of `pairs`, in the two `langs`, to the words that translate them.

    Args:
        tokenized: Whether the words are already between spaces.
        method: context, argmax, itermax or match, which use the encoder. statistical, which
            counts words in the pairs themselves. attention or masking, which use `model`.
        layer: The encoder's layer. By default 6 for LaBSE, and otherwise 8 of 12.
        model: A translator's folder or hub name.

    Returns:
        A row for each pair: `src_words`, `tgt_words`, and `links` as two positions from 0.

    >>> pairs = pl.DataFrame({"src": ["the red house"], "tgt": ["la maison rouge"]})
    >>> bitextile.align(pairs, ("en", "fr"))["links"].to_list()
    [[[0, 0], [1, 2], [2, 1]]]
    """
    with job(options) as work:
        yield from linked(work, pairs, langs, tokenized, method, layer, str(model or ""))


def linked(
    work: Job,
    pairs: Pairs,
    codes: Sequence[str],
    tokenized: bool = False,
    method: str = "context",
    layer: int | None = None,
    model: str = "",
) -> Iterator[pl.DataFrame]:
    """`align`, within a job that is already open."""
    if method not in (names := (*METHODS, "statistical", *_BY_TRANSLATOR)):
        raise InputError(f"{method} is not a method. Choose from: {', '.join(names)}.")
    if bool(model) != (method in _BY_TRANSLATOR):
        raise InputError(
            "A translator is for the methods attention and masking, which need --model."
        )
    langs = work.pair(codes, encoded=method in METHODS)
    source, frames = work.open(pairs, langs)
    shards = work.models.cache.store(
        _refuse_too_long(rows, source.names[0]).select(
            **_text_and_words("src", rows, langs[0], tokenized),
            **_text_and_words("tgt", rows, langs[1], tokenized),
        )
        for rows in frames
    )
    if model:
        linker = _by_translator(model, langs, method)
    else:
        linker = (
            _by_encoder(work, langs, method, layer) if method in METHODS else _by_counts(shards)
        )
    with progress("Aligning", 2 * shards.count()) as advance:
        for rows in rebatched(shards, _CHUNK):
            links = pl.Series(linker(rows, advance), dtype=_LINKS).cast(_LINKS)
            yield rows.select("src_words", "tgt_words", links=links)


def _by_encoder(work: Job, langs: LanguagePair, method: str, layer: int | None) -> Linker:
    name = work.models.vectors(langs[0]).model
    model = encoder.load(name)
    if layer is None:  # SimAlign found layer 8 of 12 best for masked language models.
        layer = encoder.LABSE_LAYER if encoder.is_labse(name) else 2 * model.depth // 3

    def link(rows: pl.DataFrame, advance: Advance) -> Links:
        tokens = model.encode(
            [*rows["src"], *rows["tgt"]], advance, layer=layer, vectors=False
        ).tokens
        sides = zip(tokens[: len(rows)], tokens[len(rows) :], strict=True)
        return [
            word_links((src, tgt), (src_words, tgt_words), pair_tokens, method)
            for (src, src_words, tgt, tgt_words), pair_tokens in zip(
                rows.rows(), sides, strict=True
            )
        ]

    return link


def _by_counts(shards: Shards) -> Linker:
    step = shards.count() // _FITTED + 1
    sample = pl.concat(rows["src_words", "tgt_words"].gather_every(step) for rows in shards)
    aligner = Aligner.fit(*sample.get_columns())

    def link(rows: pl.DataFrame, advance: Advance) -> Links:
        links = aligner.links(rows["src_words"], rows["tgt_words"])
        advance(2 * len(rows))
        places = links.select(pl.concat_arr("i", "j")).to_series()
        return listed(places, np.bincount(links["row"].to_numpy(), minlength=len(rows)))

    return link


def _by_translator(model: str, langs: LanguagePair, method: str) -> Linker:
    from bitextile.models.translate.aligning import links
    from bitextile.models.translate.introspection import Insides
    from bitextile.models.translate.runtime import Runtime

    insides = Insides(Runtime(model, langs))
    spaced = [lang.spaced and lang.words != "syllables" for lang in langs]

    def link(rows: pl.DataFrame, advance: Advance) -> Links:
        pair_links = []
        for src, tgt in rows["src_words", "tgt_words"].iter_rows():
            pair_links.append(links(insides, method, src, tgt, spaced))
            advance(2)
        return pair_links

    return link


def _refuse_too_long(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    too_long = rows.filter(pl.any_horizontal(pl.col("src", "tgt").str.len_chars() > LONGEST))
    if len(too_long):
        raise InputError(
            f"{name}, line {too_long['line'][0]}, has a side of over {LONGEST:,} characters.\n"
            "Pair its sentences first, with: bitextile mine --documents"
        )
    return rows


def _text_and_words(
    side: str, rows: pl.DataFrame, lang: Language, tokenized: bool
) -> dict[str, pl.Series]:
    """One side's text and its words. A malformed row has neither."""
    raw = rows.select(pl.when(~pl.col("malformed")).then(side).fill_null("")).to_series()
    if not tokenized:
        return {side: (text := clean(raw, lang)), f"{side}_words": words(text, lang)}
    # Cleaning the whole text could merge or drop the user's tokens, and so shift their numbers.
    given = raw.str.extract_all(r"[^ \r]+")
    tokens = given.list.eval(
        pl.element().map_batches(lambda batch: clean(batch, lang), pl.String, is_elementwise=True)
    )
    return {side: tokens.list.join(" "), f"{side}_words": tokens}
