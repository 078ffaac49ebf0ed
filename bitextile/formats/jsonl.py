"""JSON Lines: an object for each row, flat or with Hugging Face's `translation` inside."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl
from pydantic_core import from_json

from bitextile.errors import InputError
from bitextile.formats import columns
from bitextile.formats.lines import lines
from bitextile.formats.rows import ReadOptions, Write
from bitextile.text.languages import Language

# JSON allows these inside a string, but many programs end a line at them.
_LINE_ENDS = "\x85\u2028\u2029"
_NOT_TEXT = (list, dict, bool)


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    layout = None
    for rows in lines(path, options):
        rows = rows.select("line", raw=pl.col("text").str.strip_prefix("\ufeff"))
        rows = rows.filter(pl.col("raw").str.contains(r"\S"))
        if rows.is_empty():
            continue
        records = list(map(_flat, rows["raw"].to_list()))
        if layout is None:
            names = list(dict.fromkeys(key for record in records for key in record or ()))
            if not names:
                raise InputError(
                    f"{path}, line {rows['line'][0]}, is not a JSON object.\n"
                    "Save the file with one whole object on each line."
                )
            layout = columns.require(path, names, langs, options)
        bad = [record is None for record in records]
        for index in layout.used:
            values = [record.get(names[index]) if record else None for record in records]
            for at in [at for at, value in enumerate(values) if type(value) is not str]:
                bad[at] |= isinstance(values[at], _NOT_TEXT)
                number = isinstance(values[at], int | float) and values[at] == values[at]
                values[at] = str(values[at]) if number else None  # pandas writes NaN for nothing.
            rows = rows.with_columns(pl.Series(str(index), values, pl.String))
        rows = rows.with_columns(malformed=pl.Series(bad))
        yield layout.select(rows, lambda index: pl.col(str(index)), langs)


def _flat(line: str) -> dict[str, Any] | None:
    """A line's object, where an object inside it gives keys such as translation.zh."""
    try:
        record = from_json(line, cache_strings="keys")
    except ValueError:
        return None
    if not isinstance(record, dict):
        return None
    for key, value in list(record.items()):
        if type(value) is dict:
            record.update({f"{key}.{inner}": text for inner, text in value.items()})
    return record


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    def write(rows: pl.DataFrame) -> None:
        text = rows.write_ndjson()
        for end in _LINE_ENDS:
            text = text.replace(end, f"\\u{ord(end):04x}")
        file.write(text.encode())

    yield write
