"""From inputs to cached sentences and given pairs, each with its file and line."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.rows import text_columns
from bitextile.pipeline.inputs import Input
from bitextile.schemas.frames import beside, rebatched
from bitextile.schemas.tables import PASSED, with_reasons
from bitextile.storage.cache import Cache, Shards
from bitextile.tasks.prepare.duplicates import duplicate_sentences
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.split.members import text_members
from bitextile.text.cleaning import clean
from bitextile.text.hashing import file_digest
from bitextile.text.keys import key
from bitextile.text.languages import Language, LanguagePair


def read_text(cache: Cache, lang: Language, inputs: Sequence[Input]) -> Shards:
    """A language's sentences from all its files."""
    files = [
        _read(cache, "lines", found, lambda rows: prepare_sentences(rows, lang, split=True))
        for found in inputs
    ]
    return gather_sentences(cache, lang, list(zip(inputs, files, strict=True)))


def gather_sentences(cache: Cache, lang: Language, files: list[tuple[Input, Shards]]) -> Shards:
    """Prepared sentences with their provenance, all but the first of each rejected as duplicates."""

    def labelled() -> Iterator[pl.DataFrame]:
        for found, shards in files:
            yield from (
                _labelled(rows, found).with_columns(lang=pl.lit(lang.code)) for rows in shards
            )

    def deduplicated() -> Iterator[pl.DataFrame]:
        keys = sum((shards for _, shards in files), Shards()).columns("key", PASSED.alias("usable"))
        for rows in beside(rebatched(labelled()), duplicate_sentences(keys)):
            yield with_reasons(rows, {"duplicate": pl.col("duplicate")}).drop("duplicate")

    inputs = lang.code, [(shards.key, _labels(found)) for found, shards in files]
    return cache.step("sentences", 1, inputs, deduplicated)


def read_bitext(cache: Cache, langs: LanguagePair, found: Input) -> Shards:
    """One input's pairs, with `src` in the first of `langs`."""
    rows = _read(
        cache, "rows", found, lambda rows: clean_pairs(rows, (found.langs[0], found.langs[1]))
    )
    return cache.step(
        "given", 1, (rows.key, langs, _labels(found)), lambda: given(rows, langs, found)
    )


def read_holdout(cache: Cache, found: Input) -> Shards:
    """The `key` of each text and sentence in a holdout."""

    def keys(rows: pl.DataFrame) -> pl.DataFrame:
        sides = zip(text_columns(found.langs), found.langs, strict=True)
        texts = [(clean(rows[side], lang).to_frame("text"), lang) for side, lang in sides]
        members = [
            text_members(side.with_columns(row=0, key=key(pl.col("text"))), lang)
            for side, lang in texts
        ]
        return pl.concat(members).select("key")

    return _read(cache, "holdout", found, keys)


def given(
    cleaned: Iterable[pl.DataFrame], langs: LanguagePair, found: Input
) -> Iterator[pl.DataFrame]:
    """Clean rows as draft pairs."""
    swap = found.langs != langs
    for rows in cleaned:
        labelled = _labelled(rows.rename({"src": "tgt", "tgt": "src"} if swap else {}), found, swap)
        declared = {"trusted": pl.lit(found.trusted), "declared": pl.lit(found.split)}
        yield prepare_pairs(labelled.with_columns(origin=pl.lit("given"), **declared), langs)


def _read(
    cache: Cache, step: str, found: Input, prepare: Callable[[pl.DataFrame], pl.DataFrame]
) -> Shards:
    def compute() -> Iterator[pl.DataFrame]:
        yield from map(prepare, formats.read(found.paths, found.langs, found.options))
        if [file_digest(path) for path in found.paths] != found.digests:
            raise InputError(f"{found.paths[0]} changed while it was being read. Run again.")

    kinds = [path.suffixes for path in found.paths]
    return cache.step(step, 1, (found.digests, kinds, found.langs, found.options), compute)


def _labels(found: Input) -> object:
    return found.names, found.domain, found.licence, found.trusted, found.split


def _labelled(rows: pl.DataFrame, found: Input, swap: bool = False) -> pl.DataFrame:
    names = found.names[::-1] if swap else found.names
    places = [pl.concat_str(pl.lit(f"{name}:"), "line") for name in names]
    return rows.with_columns(
        source=pl.concat_str(places, separator=" + "),
        domain=pl.lit(found.domain, pl.String),
        licence=pl.lit(found.licence, pl.String),
    )
