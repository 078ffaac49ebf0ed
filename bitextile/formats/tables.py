"""Tables from TSV, CSV or a sheet: finding their header, and marking their malformed rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import multimode

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import columns, headings, labels
from bitextile.formats.columns import Layout
from bitextile.formats.limits import MAX_COLUMNS
from bitextile.formats.rows import ReadOptions, framed, has_nul, text_columns
from bitextile.text.languages import Language, table

HEADER_WITHIN = 20
_SAMPLE = 1000
_NOTES_ABOVE = 3  # More full rows than this above a header are probably data.
_IDENTIFIER = re.compile(r"[a-z]+(_[a-z0-9]+)+|(col|column|lang|sent|sentence|text) ?[0-9ab]|id")
_LABEL = re.compile(r"[!-~]*[0-9A-Za-z]")
ROW_ID = re.compile(r"[\W\d]*|(?=.*[\d_])[!-~]*[0-9A-Za-z]")
"""A cell that is no text: empty, a number, or a name such as doc3-12."""

Rows = Sequence[Sequence[str]]
Record = tuple[int, str, list[str] | None]
"""A row that is not empty: its `line`, its `raw` text, and its `cells` if it could be parsed."""


def frames_of(records: Iterable[Record]) -> Iterator[pl.DataFrame]:
    """Frames of records. Cells travel joined by NUL, since Polars takes strings far faster."""
    joined = ((line, raw, cells and "\0".join(cells)) for line, raw, cells in records)
    schema = pl.Schema({"line": pl.Int64(), "raw": pl.String(), "cells": pl.String()})
    return (rows.with_columns(pl.col("cells").str.split("\0")) for rows in framed(joined, schema))


def has_header(path: Path, rows: Rows, langs: Sequence[Language]) -> bool:
    """Whether some row names the texts' columns, even if ambiguously."""
    try:
        return _header(path, rows, langs, ReadOptions()) is not None
    except InputError:
        return True


def read(
    path: Path,
    frames: Iterator[pl.DataFrame],
    langs: Sequence[Language],
    options: ReadOptions,
    *,
    headed: bool,
    ragged: bool = False,
) -> Iterator[pl.DataFrame]:
    """Select the text columns from frames of records.

    A `headed` format usually has a header. In a `ragged` one, cells keep their columns however
    many a row has.
    """
    first = next((rows for rows in frames if len(rows)), None)
    if first is None:
        return
    head = first.head(_SAMPLE)
    lines, rows = head["line"].to_list(), [cells or [] for cells in head["cells"].to_list()]
    cells, line = pl.col("cells"), pl.col("line")
    header_row, layout = _find_layout(path, lines, rows, langs, options, headed)
    doubtful, titles = [], []
    typical = [row for row in rows if _filled_count(row) >= len(layout.texts)] or rows
    if header_row is not None:
        full = min(2, _filled_count(rows[header_row]))
        doubtful = [
            lines[index] for index in range(header_row) if _filled_count(rows[index]) >= full
        ]
        titles, typical = (
            [n for n in lines[: header_row + 1] if n not in doubtful],
            [rows[header_row]],
        )
    malformed = cells.is_null() | line.is_in(doubtful) | has_nul("raw")
    header = _unknown_header(rows, layout, langs) if header_row is None else header_row
    if header is not None:  # Files that were joined repeat their header.
        malformed |= pl.col("raw").str.strip_prefix("\ufeff") == head["raw"][header]
    if not ragged and max(layout.texts) >= len(layout.texts):
        # The texts follow other columns, so a missing cell may have moved them.
        malformed |= cells.list.len() < _mode(map(len, rows[header_row or 0 :]))
    width, filled = _mode(map(len, typical)), _mode(map(_trimmed_width, typical))
    for frame in chain([first.filter(~line.is_in(titles))], frames):
        frame = frame.with_columns(malformed=malformed)
        if not ragged and (frame["cells"].list.len() > width).any():
            surplus = cells.list.slice(filled).list.join("").str.contains(r"\S")
            frame = frame.with_columns(malformed=malformed | ((cells.list.len() > width) & surplus))
        yield layout.select(frame, lambda index: cells.list.get(index, null_on_oob=True), langs)


def _header(
    path: Path, rows: Rows, langs: Sequence[Language], options: ReadOptions
) -> tuple[int, Layout] | None:
    """The first row that names the texts' columns, and where they are."""
    widest = min(2, _mode(map(_filled_count, rows)))
    for index, cells in enumerate(rows[:HEADER_WITHIN]):
        fits = widest <= _filled_count(cells) and len(cells) <= MAX_COLUMNS
        if fits and (layout := columns.find(path, cells, langs, options)):
            return index, layout
    return None


def _find_layout(
    path: Path,
    lines: Sequence[int],
    rows: Rows,
    langs: Sequence[Language],
    options: ReadOptions,
    headed: bool,
) -> tuple[int | None, Layout]:
    """The index of the header row, or None if there is none, and the columns' layout."""
    if options.columns and all(isinstance(column, int) for column in options.columns):
        layout = columns.require(path, max(rows, key=len), langs, options)
        start = _first_full_row(rows, layout.texts)
        names = [rows[start][index] for index in layout.texts if index < len(rows[start])]
        return (start if has_header(path, [names], langs) else None), layout
    if header := _header(path, rows, langs, options):
        above = sum(
            _filled_count(row) >= min(2, _filled_count(rows[header[0]]))
            for row in rows[: header[0]]
        )
        if above > _NOTES_ABOVE and not options.columns:
            raise InputError(
                f"{path}, line {lines[header[0]]}, looks like a header, but has rows of text above "
                "it.\nGive `columns`: names if it is the header, and numbers from 1 if it is not."
            )
        return header
    count = len(text_columns(langs))
    width = _mode(len(row) for row in rows if len(row) >= count)
    used = [i for i in range(width) if any(len(row) > i and row[i].strip() for row in rows)]
    layout = Layout(used[:count] if len(used) >= count else range(count))
    start = _first_full_row(rows, layout.texts)
    body = [row for row in rows[start + 1 :] or rows if len(row) == width]
    if (
        options.columns
        or width < count
        or (len(used) > count and (headed or count == 1 or _has_ids(body, used)))
        or (headed and not any(map(headings.PROSE.search, rows[start])))
        or _is_heading(rows[start], layout, langs)
    ):
        raise columns.not_found(f"{path}, line {lines[start]}", rows[start], langs, options)
    return None, layout


def _has_ids(rows: Rows, used: Sequence[int]) -> bool:
    """Whether one of the first two columns holds ids or labels, so that a text is further on."""
    first, second, third = ([row[index].strip() for row in rows] for index in used[:3])
    for column, other in ((first, second), (second, first)):
        ids = sum(bool(cell and ROW_ID.fullmatch(cell)) for cell in column)
        labelled = all(map(_LABEL.fullmatch, column))
        if 2 * ids > len(rows) or (labelled and all(map(headings.mostly_prose, (other, third)))):
            return True
    return False


def _unknown_header(rows: Rows, layout: Layout, langs: Sequence[Language]) -> int | None:
    """The index of a first row that seems to be a header, though it names no column's language."""
    start = _first_full_row(rows, layout.texts)
    first, *below = ([row[i] for i in layout.texts if i < len(row)] for row in rows[start:])
    texts = [text for row in below for text in row]
    is_header = _is_heading(rows[start], layout, langs) or headings.is_header(first, texts)
    return start if is_header else None


def _is_heading(row: Sequence[str], layout: Layout, langs: Sequence[Language]) -> bool:
    """Whether a row looks like a header, though it does not name the columns that are wanted.

    Codes alone are no evidence, since "it" and "es" translate each other.
    """
    cells = [row[index].strip() for index in layout.texts if index < len(row)]
    if len(cells) < len(layout.texts) or any(len(cell) > labels.LONGEST for cell in cells):
        return False
    tags = [labels.tag_of_heading(cell, langs) for cell in cells]
    if len(cells) > 1 and tags[0] and tags[0] == tags[1]:  # "German" and "Deutsch" are a pair.
        return False
    wanted = {tag for lang in langs for tag in (lang.tag, lang.base)}
    words = [cell.lower() in columns.ROLES or bool(_IDENTIFIER.fullmatch(cell)) for cell in cells]
    codes = [labels.tag_of_code(cell.rstrip(".")) for cell in cells]  # "Ja." is no name.
    named = [bool(tag) and not code for tag, code in zip(tags, codes, strict=True)]
    known = [tag in wanted or tag in table()["language"] for tag in tags]
    if all(map(any, zip(words, named, known, strict=True))):
        return any(words) or any(named) or not wanted.isdisjoint(tags)
    return any(name and tag in wanted for name, tag in zip(named, tags, strict=True))


def _first_full_row(rows: Rows, texts: Sequence[int]) -> int:
    """The index of the first row that has every text, and so is no title."""
    full = (
        at for at, row in enumerate(rows) if all(i < len(row) and row[i].strip() for i in texts)
    )
    return next(full, 0)


def _filled_count(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _trimmed_width(cells: Sequence[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _mode(widths: Iterable[int]) -> int:
    return min(multimode(widths), default=0)
