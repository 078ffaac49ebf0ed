"""One call's options and temporary cache, and how it opens what it is given."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from bitextile import formats
from bitextile.engine.cache import Cache
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions, schema, text_columns
from bitextile.formats.test_sets import read_test_set
from bitextile.schemas.frames import rebatched
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, distinct
from bitextile.workspace.config import Settings, validated
from bitextile.workspace.inputs import Input
from bitextile.workspace.models import Models

File = str | os.PathLike[str]
Texts = File | Sequence[str] | pl.Series
"""A file, or the sentences themselves."""
Pairs = File | tuple[File, File] | pl.DataFrame
"""A file, two aligned files, or a frame whose `src` and `tgt`, or first two columns, are texts."""


@dataclass(frozen=True)
class Job:
    models: Models
    reading: ReadOptions

    def language(self, code: str, *, encoded: bool = False) -> Language:
        return self._languages([code], encoded)[0]

    def pair(self, codes: Sequence[str], *, encoded: bool = False) -> LanguagePair:
        if isinstance(codes, str) or len(codes) != 2:
            raise InputError('Name two languages, as in ("zh", "bo").')
        src, tgt = self._languages(codes, encoded)
        return src, tgt

    def cleaned(self, texts: Texts, lang: Language) -> Iterator[pl.Series]:
        return (clean(rows["text"], lang) for rows in self.open(texts, (lang,))[1])

    def test_set(self, texts: Texts, lang: Language) -> pl.Series:
        """Every cleaned text that a holdout protects."""
        if not isinstance(texts, str | os.PathLike):
            return pl.concat(self.cleaned(texts, lang))
        return clean(pl.concat(read_test_set([Path(texts)], [lang], self.reading))["text"], lang)

    def open(
        self, given: Texts | Pairs, langs: tuple[Language, ...], name: str = "pairs"
    ) -> tuple[Input, Iterator[pl.DataFrame]]:
        """An input, and the frames that a reader yields. Rows in memory are from `name`."""
        if isinstance(given, str | os.PathLike) or (isinstance(given, tuple) and len(langs) == 2):
            files = given if isinstance(given, tuple) else (given,)
            found = Input(Path(), tuple(map(os.fspath, files)), langs, self.reading)
            return found, formats.read(found.paths, langs, self.reading)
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
def job(options: dict[str, Any], file: Path | None = None) -> Iterator[Job]:
    """A job with some options, which may have come from a `file`."""
    options = {name: value for name, value in options.items() if value is not None}
    reading = {name: options[name] for name in options.keys() & ReadOptions.model_fields}
    shared = {name: value for name, value in options.items() if name not in reading}
    settings = validated(Settings, shared, file or "options")
    with TemporaryDirectory(prefix="bitextile-") as folder:
        models = Models(settings, Cache(Path(folder)), file.parent if file else Path())
        yield Job(models, validated(ReadOptions, reading, file or "options"))
