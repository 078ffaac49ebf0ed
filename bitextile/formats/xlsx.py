"""Excel workbooks: the values of one sheet."""

import datetime
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from bitextile.errors import InputError
from bitextile.formats import tables
from bitextile.formats.compression import archive, refusing
from bitextile.formats.limits import MAX_LINE, MAX_SHEET_ROWS, too_long
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import Language

# What openpyxl raises on missing parts, bad values and bad XML.
_ERRORS = (LookupError, ValueError, TypeError, SyntaxError, AttributeError, OverflowError)


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    frames = tables.frames_of(_records(path, langs, options))
    return tables.read(path, frames, langs, options, headed=True, ragged=True)


def sheets(path: Path) -> list[list[tuple[int, str, list[str]]]]:
    """The rows of every sheet of a small workbook. What was taken for a formula is given as typed."""
    with _opened(path, values=False) as worksheets:
        return [list(_rows(path, sheet)) for sheet in worksheets]


def _records(
    path: Path, langs: Sequence[Language], options: ReadOptions
) -> Iterator[tuple[int, str, list[str]]]:
    with _opened(path, values=True) as worksheets:
        for sheet in _chosen(path, worksheets, langs, options):
            yield from _rows(path, sheet)


@contextmanager
def _opened(path: Path, *, values: bool) -> Iterator[Sequence[Any]]:
    with archive(path), refusing(path, *_ERRORS), path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
        with closing(book):
            yield book.worksheets


def _chosen(
    path: Path, sheets: Sequence[Any], langs: Sequence[Language], options: ReadOptions
) -> list[Any]:
    """The sheet that is named, or else the only one with rows, or the only one with a header."""
    if options.sheet is not None:
        candidates = [sheet for sheet in sheets if sheet.title == options.sheet]
    else:
        heads = {
            sheet: [cells for *_, cells in islice(_rows(path, sheet), tables.HEADER_WITHIN)]
            for sheet in sheets
            if sheet.sheet_state == "visible"
        }
        candidates = [sheet for sheet, head in heads.items() if head]
        if len(candidates) < 2:
            return candidates
        candidates = [sheet for sheet in candidates if tables.has_header(path, heads[sheet], langs)]
    if len(candidates) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise InputError(f"{path} has the sheets {titles}.\nName one of them as its `sheet`.")
    return candidates


def _rows(path: Path, sheet: Any) -> Iterator[tuple[int, str, list[str]]]:
    sheet.reset_dimensions()  # Some programs declare too small a range, which would hide rows.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_SHEET_ROWS:  # openpyxl counts up to whatever number a row claims.
            raise ValueError(f"a sheet has at most {MAX_SHEET_ROWS:,} rows")
        cells = list(map(_text, row))
        if (raw := "\t".join(cells)).strip():
            if max(map(len, cells)) > MAX_LINE:
                raise too_long(path, number)
            yield number, raw, cells


def _text(cell: Any) -> str:
    """An error such as #N/A is no text."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    text = str(value)
    if "_x" in text:  # An escape such as _xD83D_ is a unit of UTF-16, and may be half a character.
        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")
