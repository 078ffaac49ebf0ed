"""From inputs to cached sentences and given pairs, each with its file and line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from bitextile import formats
from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.formats.test_sets import whole
from bitextile.schemas.frames import rebatched
from bitextile.schemas.tables import PASSED, flagged
from bitextile.tasks.prepare.duplicates import duplicate_sentences
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.prepare.sorting import identified, in_language
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.inputs import Input, bundles
from bitextile.workspace.models import Models

Step = Callable[[pl.DataFrame], pl.DataFrame]


def read_text(
    models: Models, lang: Language, inputs: Sequence[Input], among: Sequence[Language]
) -> Shards:
    """A language's sentences from all its files. Mixed files are sorted `among` some languages."""
    prepare = partial(prepare_sentences, lang=lang, split=True)

    def lines(bundle: Sequence[Input]) -> Shards:
        if bundle[0].langs:
            return _read(models.cache, "lines", bundle, as_text, prepare)
        identifier = models.rules.identifier
        sort = partial(identified, identifier)
        mixed = _read(models.cache, "mixed", bundle, as_text, sort, identifier.revision)
        own = (prepare(in_language(rows, lang, among)) for rows in mixed)
        return models.cache.step("sorted", 4, (mixed.cache_key, lang, among), lambda: own)

    return checked_sentences(models, lang, sum(map(lines, bundles(inputs)), Shards()))


def checked_sentences(models: Models, lang: Language, prepared: Shards) -> Shards:
    """Sentences with the reasons of the rules and of repeats."""

    def checked() -> Iterator[pl.DataFrame]:
        for rows in rebatched(prepared):
            yield models.rules.on_sentences(rows.with_columns(lang=pl.lit(lang.code)), lang)

    def deduplicated() -> Iterator[pl.DataFrame]:
        keys = sentences.columns("repeat_key", PASSED.alias("usable"))
        return flagged(sentences, duplicate_sentences(keys))

    inputs = models.rules.key((lang,)), prepared.cache_key
    sentences = models.cache.step("sentence-rules", 1, inputs, checked)
    return models.cache.step("sentences", 1, sentences.cache_key, deduplicated)


def read_bitext(cache: Cache, langs: LanguagePair, inputs: Sequence[Input]) -> list[Shards]:
    """Draft pairs, with `src` in the first of `langs`."""
    label, prepare = partial(as_pairs, langs=langs), partial(drafted, langs=langs)
    return [_read(cache, "given", bundle, label, prepare, langs) for bundle in bundles(inputs)]


def as_text(rows: pl.DataFrame, found: Input) -> pl.DataFrame:
    """A reader's lines, with their provenance and their `document`."""
    names = {"files": pl.lit(found.names[0]), "rows": pl.col("source")}
    document = names[found.documents] if found.documents else pl.lit(None, pl.String)
    return _labelled(rows, found, found.names).with_columns(document=document)


def as_pairs(rows: pl.DataFrame, found: Input, langs: LanguagePair) -> pl.DataFrame:
    """A reader's pairs in the order of `langs`, with their provenance."""
    rows, names = whole(rows, found.paths[0]) if found.split else rows, found.names
    if found.langs != langs:
        rows, names = rows.with_columns(src="tgt", tgt="src"), names[::-1]
    declared = {"trusted": pl.lit(found.trusted), "declared": pl.lit(found.split, pl.String)}
    place = {"document": pl.lit(" + ".join(names)), "position": pl.col("line")}
    return _labelled(rows, found, names).with_columns(
        pl.lit("given").alias("origin"),
        *(pl.when(bool(found.documents)).then(own).alias(name) for name, own in place.items()),
        **declared,
    )


def drafted(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    return prepare_pairs(clean_pairs(rows, langs), langs)


def _read(
    cache: Cache,
    step: str,
    bundle: Sequence[Input],
    label: Callable[[pl.DataFrame, Input], pl.DataFrame],
    prepare: Step,
    depends_on: object = None,
) -> Shards:
    """Each file's rows are labelled, and then all of them are prepared together."""

    def labelled() -> Iterable[pl.DataFrame]:
        for found in bundle:
            yield from (
                label(r, found) for r in formats.read(found.paths, found.langs, found.options)
            )
            if [file_digest(path) for path in found.paths] != found.digests:
                raise InputError(f"{found.paths[0]} changed while it was being read. Run again.")

    inputs = [found.key for found in bundle], depends_on
    return cache.step(step, 4, inputs, lambda: map(prepare, rebatched(labelled())))


def _labelled(rows: pl.DataFrame, found: Input, names: Sequence[str]) -> pl.DataFrame:
    places = [pl.concat_str(pl.lit(f"{name}:"), "line") for name in names]
    return rows.with_columns(
        source=pl.concat_str(places, separator=" + "),
        domain=pl.lit(found.domain, pl.String),
        licence=pl.lit(found.licence, pl.String),
        convert_script=found.options.convert_script,
    )
