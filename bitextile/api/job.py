"""The state of one call on files: its options, its models and a temporary cache."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from bitextile import formats
from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions, schema, text_columns
from bitextile.formats.test_sets import read_test_set
from bitextile.refresh import read
from bitextile.refresh.road import check_sentences
from bitextile.schemas.frames import rebatched
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, distinct
from bitextile.workspace.config import Model, Settings, shared_options, validated
from bitextile.workspace.inputs import Input
from bitextile.workspace.models import Models

File = str | os.PathLike[str]
Texts = File | Sequence[str] | pl.Series
"""A file with a sentence on each line, or the sentences themselves."""
Pairs = File | tuple[File, File] | pl.DataFrame
"""A file, two aligned files, or a frame whose `src` and `tgt`, or first two columns, are texts."""

_PATH_OPTIONS = ("encoder", "estimator", "calibration", "model", "specialists")


@dataclass(frozen=True)
class Job:
    models: Models
    reading: ReadOptions

    def language(self, code: str, *, encoded: bool = False) -> Language:
        """The language with a code. With `encoded`, the encoder must be able to read it."""
        return self._languages([code], encoded)[0]

    def pair(self, codes: Sequence[str], *, encoded: bool = False) -> LanguagePair:
        if isinstance(codes, str) or len(codes) != 2:
            raise InputError('Name two languages, as in ("zh", "bo").')
        src, tgt = self._languages(codes, encoded)
        return src, tgt

    def scorable_pair(self, codes: Sequence[str]) -> LanguagePair:
        """Two languages that the encoder can read, or that a named estimator rates."""
        return self.pair(codes, encoded=not self.models.scorer(self.pair(codes)).named)

    def cleaned(self, texts: Texts, lang: Language) -> Iterator[pl.Series]:
        return (clean(rows["text"], lang) for rows in self.open(texts, (lang,))[1])

    def sentences(self, texts: Texts, lang: Language, name: str, document: bool = False) -> Shards:
        """Clean, checked and deduplicated sentences, which may be one `document` in order."""
        file, frames = self.open(texts, (lang,), name)
        file = replace(file, documents="files") if document else file
        prepare = read.to_sentences(self.models.cache, [file], lang, split=False)
        sentences = {lang: read.read_frames(frames, prepare)}
        return check_sentences(Runner(), self.models, sentences)[lang]

    def drafts(self, pairs: Pairs, langs: LanguagePair) -> Shards:
        file, frames = self.open(pairs, langs)
        return read.read_frames(frames, read.to_pairs(self.models.cache, [file], langs))

    def test_set(self, texts: Texts, lang: Language) -> pl.Series:
        """Every cleaned text that a holdout protects."""
        if not isinstance(texts, str | os.PathLike):
            return pl.concat(self.cleaned(texts, lang))
        return clean(pl.concat(read_test_set([Path(texts)], [lang], self.reading))["text"], lang)

    def open(
        self, given: Texts | Pairs, langs: tuple[Language, ...], name: str = "pairs"
    ) -> tuple[Input, Iterator[pl.DataFrame]]:
        """Describe an input and start to read it. Rows given in memory get `name` as their file."""
        if isinstance(given, str | os.PathLike) or (isinstance(given, tuple) and len(langs) == 2):
            files = given if isinstance(given, tuple) else (given,)
            source = Input(Path(), tuple(map(os.fspath, files)), langs, self.reading)
            return source, formats.read(source.paths, langs, self.reading)
        if not isinstance(given, pl.DataFrame):
            given = pl.Series(given, dtype=pl.String).to_frame("text")
        names = text_columns(langs)
        columns = self.reading.columns or (
            names if set(names) <= set(given.columns) else (1, 2)[: len(names)]
        )
        try:
            texts = [given[:, c - 1] if isinstance(c, int) else given[c] for c in columns]
        except (IndexError, pl.exceptions.ColumnNotFoundError):
            raise InputError(f"The frame lacks one of the columns {columns}.") from None
        if any(text.dtype.is_nested() for text in texts):
            raise InputError(f"The frame's columns {columns} must hold text.")
        rows = pl.DataFrame(dict(zip(names, texts, strict=True))).with_row_index("line", 1)
        rows = rows.with_columns(malformed=False).cast(schema(langs))
        return Input(Path(), (name,), langs, self.reading), rebatched([rows])

    def _languages(self, codes: Sequence[str], encoded: bool) -> list[Language]:
        langs = distinct(codes, self.models.settings.language)
        for lang in langs:
            if encoded and not lang.encoded:
                raise InputError(
                    f"The encoder cannot read the script of {lang}, so it is not mined or scored.\n"
                    "The rules can check pairs that you already have: bitextile filter"
                )
        return langs


@contextmanager
def job(options: Mapping[str, Any]) -> Iterator[Job]:
    """Check a call's keyword options, and yield a job whose cache is deleted afterwards."""
    keywords = {name: value for name, value in options.items() if value is not None}
    config = Path(keywords.pop("config")) if "config" in keywords else None
    merged = _merged(shared_options(config) if config else {}, _with_absolute_paths(keywords))
    reading, rest = split_options(ReadOptions, merged, config or "options")
    settings = validated(Settings, rest, config or "options")
    with TemporaryDirectory(prefix="bitextile-") as folder:
        yield Job(
            Models(settings, Cache(Path(folder)), config.parent if config else Path()), reading
        )


def split_options(
    model: type[Model], options: Mapping[str, Any], where: object = "options"
) -> tuple[Model, dict[str, Any]]:
    """Validate the options that are fields of `model`, and return them with the remaining ones."""
    fields = {k: v for k, v in options.items() if k in model.model_fields and v is not None}
    rest = {k: v for k, v in options.items() if k not in model.model_fields}
    return validated(model, fields, where), rest


def _merged(base: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    for name, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        base[name] = _merged(base[name], value) if both_tables else value
    return base


def _with_absolute_paths(value: Any, may_be_path: bool = False) -> Any:
    """A keyword's path starts from the current folder, and a config file's from that file."""
    if isinstance(value, Mapping):
        return {
            name: _with_absolute_paths(inner, may_be_path or name in _PATH_OPTIONS)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_absolute_paths(inner, may_be_path) for inner in value]
    is_local = may_be_path and value and isinstance(value, str) and Path(value).exists()
    return str(Path(value).absolute()) if is_local or isinstance(value, Path) else value
