"""What every reader yields: frames of `line`, a text column per language, and `malformed`."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl
from pydantic import field_validator

from bitextile.options import Options
from bitextile.schemas.frames import SHARD_ROWS
from bitextile.text.languages import Language


class ReadOptions(Options):
    encoding: str = "utf-8"
    """It is never guessed. XML, and HTML that declares one, follow their own."""
    columns: tuple[int | str, ...] | None = None
    """Names, or numbers from 1, in the order of the languages."""
    sheet: str | None = None
    """The name of a workbook's sheet."""
    quoted: bool | None = None
    """Whether a TSV quotes its cells as CSV does. By default its content decides."""
    convert_script: bool = False
    """Whether Traditional text under zh, or Simplified under zh-Hant, is converted."""

    @field_validator("columns")
    @classmethod
    def _are_columns(cls, given: tuple[int | str, ...] | None) -> tuple[int | str, ...] | None:
        if not given:
            return None
        columns = tuple(int(one) if str(one).isdecimal() else one for one in given)
        if any(isinstance(column, int) and column < 1 for column in columns):
            raise ValueError("columns are numbered from 1")
        return columns

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            "".encode(codecs.lookup(encoding).name)
        except LookupError:
            raise ValueError(
                "not an encoding that Python knows, such as gb18030 or utf-16"
            ) from None
        return encoding


Reader = Callable[[Path, Sequence[Language], ReadOptions], Iterator[pl.DataFrame]]
Write = Callable[[pl.DataFrame], None]


def text_columns(langs: Sequence[object]) -> tuple[str, ...]:
    """The names of the text columns. Empty `langs` means one text in an unknown language."""
    return ("src", "tgt") if len(langs) > 1 else ("text",)


def schema(langs: Sequence[object]) -> pl.Schema:
    texts = dict.fromkeys(text_columns(langs), pl.String())
    return pl.Schema({"line": pl.Int64(), **texts, "malformed": pl.Boolean()})


def has_nul(column: str) -> pl.Expr:
    """Whether a text holds NUL, which makes its row `malformed`: part of it may be lost."""
    return pl.col(column).str.contains("\0", literal=True)


def framed(records: Iterable[Sequence[object]], columns: pl.Schema) -> Iterator[pl.DataFrame]:
    """Rows that were parsed one by one, as frames."""
    records = iter(records)
    while batch := list(islice(records, SHARD_ROWS // 5)):
        yield pl.DataFrame(dict(zip(columns, zip(*batch, strict=True), strict=True)), columns)
