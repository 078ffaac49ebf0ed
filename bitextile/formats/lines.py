"""Plain text: a row for each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import Language

_BLOCK = 8_000_000


def lines(path: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """`line` and `text`. Only a line feed ends a line, so that aligned files stay aligned."""
    first = 1
    with path.open(encoding=options.encoding, newline="\n") as file:
        try:
            while block := file.read(_BLOCK) + file.readline():
                texts = pl.Series([block.removesuffix("\n")]).str.split("\n").explode()
                yield pl.select(line=pl.int_range(first, first + len(texts)), text=texts)
                first += len(texts)
        except UnicodeError as error:
            raise InputError(
                f"{path} is not {options.encoding} text.\nSave it as UTF-8, or name its `encoding`."
            ) from error


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return (rows.with_columns(malformed=False) for rows in lines(path, options))
