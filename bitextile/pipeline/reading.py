"""From inputs to cached sentences and given pairs, each with its file and line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.rows import text_columns
from bitextile.pipeline.inputs import Input
from bitextile.pipeline.tools import Tools
from bitextile.schemas.frames import rebatched
from bitextile.schemas.tables import PASSED, flagged
from bitextile.storage.cache import Cache, Shards
from bitextile.tasks.prepare.duplicates import duplicate_sentences
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.prepare.sorting import identified, in_language
from bitextile.tasks.split.members import text_members
from bitextile.text.cleaning import clean
from bitextile.text.hashing import file_digest, hashed
from bitextile.text.keys import key
from bitextile.text.languages import Language, LanguagePair


def read_text(
    tools: Tools, lang: Language, inputs: Sequence[Input], among: Sequence[Language]
) -> Shards:
    """A language's sentences from all its files. Mixed files are sorted `among` some languages."""

    def prepare(rows: pl.DataFrame) -> pl.DataFrame:
        return prepare_sentences(rows, lang, split=True)

    def lines(found: Input) -> Shards:
        if found.langs:
            return _read(tools.cache, "lines", found, prepare)
        identifier = tools.rules.identifier
        mixed = _read(
            tools.cache, "mixed", found, partial(identified, identifier), identifier.revision
        )
        own = (prepare(in_language(rows, lang, among)) for rows in mixed)
        return tools.cache.step("sorted", 1, (mixed.key, lang, among), lambda: own)

    return gather_sentences(tools, lang, [(found, lines(found)) for found in inputs])


def gather_sentences(tools: Tools, lang: Language, files: list[tuple[Input, Shards]]) -> Shards:
    """Prepared sentences with their provenance, and the reasons of the rules and of repeats."""

    def checked() -> Iterator[pl.DataFrame]:
        labelled = (
            _in_documents(_labelled(rows, found), found)
            for found, shards in files
            for rows in shards
        )
        for rows in rebatched(labelled):
            yield tools.rules.on_sentences(rows.with_columns(lang=pl.lit(lang.code)), lang)

    def deduplicated() -> Iterator[pl.DataFrame]:
        keys = sentences.columns("repeat_key", PASSED.alias("usable"))
        return flagged(sentences, duplicate_sentences(keys))

    inputs = tools.rules.key((lang,)), [(shards.key, _labels(found)) for found, shards in files]
    sentences = tools.cache.step("sentence-rules", 1, inputs, checked)
    return tools.cache.step("sentences", 1, sentences.key, deduplicated)


def read_bitext(cache: Cache, langs: LanguagePair, found: Input) -> Shards:
    """One input's pairs, with `src` in the first of `langs`."""

    def cleaned(rows: pl.DataFrame) -> pl.DataFrame:
        if found.split:
            _refuse_malformed(rows, found)
        return clean_pairs(rows, (found.langs[0], found.langs[1]))

    rows = _read(cache, "rows", found, cleaned, found.split)
    return cache.step(
        "given", 1, (rows.key, langs, _labels(found)), lambda: given(rows, langs, found)
    )


def read_holdout(cache: Cache, found: Input) -> Shards:
    """The `key` of each text and sentence in a holdout."""

    def keys(rows: pl.DataFrame) -> pl.DataFrame:
        _refuse_malformed(rows, found)
        sides = zip(text_columns(found.langs), found.langs, strict=True)
        texts = [(clean(rows[side], lang).to_frame("text"), lang) for side, lang in sides]
        members = [
            text_members(side.with_columns(row=0, key=key(pl.col("text"))), lang)
            for side, lang in texts
        ]
        return pl.concat(members).filter(~pl.col("loose")).select("key")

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
    cache: Cache,
    step: str,
    found: Input,
    prepare: Callable[[pl.DataFrame], pl.DataFrame],
    depends_on: object = None,
) -> Shards:
    def compute() -> Iterator[pl.DataFrame]:
        yield from map(prepare, formats.read(found.paths, found.langs, found.options))
        if [file_digest(path) for path in found.paths] != found.digests:
            raise InputError(f"{found.paths[0]} changed while it was being read. Run again.")

    kinds = [path.suffixes for path in found.paths]
    return cache.step(
        step, 1, (found.digests, kinds, found.langs, found.options, depends_on), compute
    )


def _labels(found: Input) -> object:
    return found.names, found.domain, found.licence, found.trusted, found.split, found.documents


def _labelled(rows: pl.DataFrame, found: Input, swap: bool = False) -> pl.DataFrame:
    names = found.names[::-1] if swap else found.names
    places = [pl.concat_str(pl.lit(f"{name}:"), "line") for name in names]
    return rows.with_columns(
        source=pl.concat_str(places, separator=" + "),
        domain=pl.lit(found.domain, pl.String),
        licence=pl.lit(found.licence, pl.String),
    )


def _in_documents(rows: pl.DataFrame, found: Input) -> pl.DataFrame:
    names = {"files": pl.lit(found.names[0]), "rows": pl.col("source")}
    document = hashed(names[found.documents]) if found.documents else pl.lit(None, pl.UInt64)
    return rows.with_columns(document=document)


def _refuse_malformed(rows: pl.DataFrame, found: Input) -> None:
    if len(bad := rows.filter("malformed")):
        raise InputError(
            f"{found.paths[0]}, line {bad['line'][0]}, cannot be read, so it could not be kept "
            "out of training.\nMend that row, which may have a stray separator."
        )
