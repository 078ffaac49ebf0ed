"""Reading: from files to shards of clean sentences and draft pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from bitextile import formats
from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shard, Shards, cut_by_content
from bitextile.engine.steps import step
from bitextile.errors import InputError
from bitextile.formats.test_sets import whole
from bitextile.models.identify import Identifier
from bitextile.schemas.frames import overlapped
from bitextile.tasks.prepare.pairs import draft_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.prepare.sorting import identified, in_language
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.inputs import Input, bundles
from bitextile.workspace.models import Models
from bitextile.workspace.sources import Sources

Prepare = Callable[[pl.DataFrame], Shards]
"""A step with every argument bound but a reader's rows, which have their file's number as `input`."""


def read_sources(
    run: Runner, models: Models, sources: Sources
) -> tuple[dict[Language, Shards], dict[LanguagePair, Shards]]:
    """Each language's sentences, and each language pair's given pairs."""
    texts = {
        lang: (models, lang, files, sources.languages) for lang, files in sources.texts.items()
    }
    bitexts = {langs: (models.cache, langs, files) for langs, files in sources.bitexts.items()}
    return run.each(read_text, texts), run.each(read_bitext, bitexts)


def read_text(
    models: Models, lang: Language, inputs: Sequence[Input], among: Sequence[Language]
) -> Shards:
    """A language's sentences from all its files. Lines of mixed files are sorted `among` languages."""
    cache, identifier = models.cache, models.rules.identifier

    def read(bundle: Sequence[Input]) -> Iterable[Shard]:
        if bundle[0].langs:
            return _read_files(cache, bundle, to_sentences(cache, bundle, lang, split=True)).each
        identify = partial(_identify, cache, files=_text_files(bundle), identifier=identifier)
        return (
            replace(
                _sort_out(cache, lines.only("text"), lang, among).single,
                line_offset=lines.line_offset,
            )
            for lines in _read_files(cache, bundle, identify).each
        )

    return Shards(tuple(shard for bundle in bundles(inputs) for shard in read(bundle)))


def read_bitext(cache: Cache, langs: LanguagePair, inputs: Sequence[Input]) -> Shards:
    """A language pair's given pairs, with `src` in the first of `langs`."""
    return Shards.joined(
        _read_files(cache, bundle, to_pairs(cache, bundle, langs)) for bundle in bundles(inputs)
    )


def read_frames(frames: Iterable[pl.DataFrame], prepare: Prepare) -> Shards:
    """Prepare the rows of a single input, which may be in memory."""
    return Shards(tuple(_prepared((rows.with_columns(input=0) for rows in frames), prepare)))


def to_sentences(cache: Cache, inputs: Sequence[Input], lang: Language, *, split: bool) -> Prepare:
    """With `split`, a line may hold several sentences."""
    return partial(_prepare_sentences, cache, files=_text_files(inputs), lang=lang, split=split)


def to_pairs(cache: Cache, inputs: Sequence[Input], langs: LanguagePair) -> Prepare:
    def described(file: Input) -> dict[str, object]:
        names = file.names if file.langs == langs else file.names[::-1]
        return {
            "turned": file.langs != langs,
            "src_file": names[0],
            "tgt_file": names[-1],
            "document": " + ".join(names) if file.documents else None,
            "origin": "given",
            "trusted": file.trusted,
            "declared": file.split,
        }

    return partial(_prepare_pairs, cache, files=_file_table(inputs, described), langs=langs)


@step(version=1)
def _read_files(inputs: Sequence[Input], prepare: Prepare) -> Iterator[Shard]:
    """If a file has changed, all are read again, but only the changed shards are prepared again."""

    def frames() -> Iterator[pl.DataFrame]:
        for number, file in enumerate(inputs):
            for rows in formats.read(file.paths, file.langs, file.options):
                yield (whole(rows, file.paths[0]) if file.split else rows).with_columns(
                    input=number
                )
            if [file_digest(path) for path in file.paths] != file.digests:
                raise InputError(f"{file.paths[0]} changed while it was being read. Run again.")

    return _prepared(frames(), prepare)


def _prepared(frames: Iterable[pl.DataFrame], prepare: Prepare) -> Iterator[Shard]:
    def shard(rows: pl.DataFrame) -> Shard:
        # Lines count from the shard's start, so an edit above it leaves its rows as they were.
        offset = rows.select(pl.col("line").min() - 1).item() or 0
        prepared = prepare(rows.with_columns(pl.col("line") - offset))
        return replace(prepared.single, line_offset=offset)

    return overlapped(shard, cut_by_content(frames))


@step(version=1)
def _prepare_pairs(rows: pl.DataFrame, files: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    rows = _labelled(rows, files).with_columns(
        src=pl.when("turned").then("tgt").otherwise("src"),
        tgt=pl.when("turned").then("src").otherwise("tgt"),
    )
    return draft_pairs(rows, langs).with_columns(rows["line"])


@step(version=1)
def _prepare_sentences(
    rows: pl.DataFrame, files: pl.DataFrame, lang: Language, split: bool
) -> pl.DataFrame:
    return prepare_sentences(_labelled(rows, files), lang, split=split)


@step(version=1)
def _identify(rows: pl.DataFrame, files: pl.DataFrame, identifier: Identifier) -> pl.DataFrame:
    return identified(identifier, _labelled(rows, files))


@step(version=1)
def _sort_out(lines: Shard, lang: Language, among: Sequence[Language]) -> pl.DataFrame:
    return prepare_sentences(in_language(lines.read(), lang, among), lang, split=True)


def _text_files(inputs: Sequence[Input]) -> pl.DataFrame:
    def described(file: Input) -> dict[str, object]:
        return {
            "file": file.names[0],
            "document": file.names[0] if file.documents == "files" else None,
            "line_is_document": file.documents == "rows",
        }

    return _file_table(inputs, described)


def _file_table(
    inputs: Sequence[Input], described: Callable[[Input], dict[str, object]]
) -> pl.DataFrame:
    """A row for each input, of the columns that all its rows get."""
    rows = [
        {"domain": i.domain, "licence": i.licence, "convert_script": i.options.convert_script}
        | described(i)
        for i in inputs
    ]
    return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.String})


def _labelled(rows: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    return rows.drop("input").hstack(files[rows["input"]])
