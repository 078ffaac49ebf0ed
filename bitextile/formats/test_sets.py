"""Holdout files, read for every text that they may protect.

A text that is missed would reach training unnoticed, while one too many costs almost nothing. So
this reads more widely than `formats.read`, and refuses what it cannot read.
"""

import html
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats import aligned, lines, tsv
from bitextile.formats.headings import PROSE
from bitextile.formats.rows import ReadOptions, framed, text_columns
from bitextile.formats.tables import ROW_ID
from bitextile.text.languages import Language

SCHEMA = pl.Schema({"line": pl.Int64(), "text": pl.String(), "side": pl.UInt8()})

_MARKUP = (".sgm", ".sgml", ".xml")
_SEGMENT_LINE = r"(?i)^\s*(<[^<>]*>\s*)*<seg[\s>]"
_SEGMENT = re.compile(r"(?is)<seg(?:\s[^<>]*?)?(?:/>|>((?:(?!<seg[\s>]).)*?)</seg\s*>)")
_MOSES_ESCAPE = r"&(?:amp|apos|quot|lt|gt|#\d+);"
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<!\[CDATA\[|\]\]>")

Text = tuple[int, str]
"""A text, after the number of its line."""
Reader = Callable[[Path, ReadOptions], Iterator[Text]]


def read_test_set(
    paths: Sequence[Path], langs: Sequence[Language], options: ReadOptions
) -> Iterator[pl.DataFrame]:
    """One or more frames of `line`, `text` as it is written, and `side`, its index in `langs`."""
    yield SCHEMA.to_frame()
    readers = [] if options.columns else [_reader(path, options) for path in paths]
    if len(readers) == len(text_columns(langs)) and all(readers):
        frames = _by_side(paths, list(filter(None, readers)), options)
    elif _segments in readers:
        raise InputError(
            f"{paths[readers.index(_segments)]} has <seg> elements, which are read for one "
            "language at a time.\nGive each file a holdout of its own, with one `lang`."
        )
    else:
        frames = _read_as_source(paths, langs, options)
    for rows in frames:
        rows = rows.select(SCHEMA.names()).cast(SCHEMA).filter(pl.col("text").str.contains(r"\S"))
        escaped = rows.filter(pl.col("text").str.contains(_MOSES_ESCAPE))
        plain = pl.Series(map(html.unescape, escaped["text"]), dtype=pl.String)
        yield pl.concat([rows, escaped.with_columns(text=plain)])


def _by_side(
    paths: Sequence[Path], readers: Sequence[Reader], options: ReadOptions
) -> Iterator[pl.DataFrame]:
    """The texts of a file for each language."""
    if readers == [_cells, _cells]:  # Aligned files of different lengths have lost a line.
        src, tgt = (_lines(path, options) for path in paths)
        deque(aligned.paired((paths[0], paths[1]), src, tgt), 0)
    for side, (path, reader) in enumerate(zip(paths, readers, strict=True)):
        yield from framed(((*text, side) for text in reader(path, options)), SCHEMA)


def _reader(path: Path, options: ReadOptions) -> Reader | None:
    """The reader for a file of lines or of <seg> elements, or None for any other format."""
    extension = formats.kind(path)
    if not (formats.is_lines(path) or extension in (".csv", *_MARKUP)):
        return None
    texts = pl.concat([pl.Series(dtype=pl.String), *(r["text"] for r in _lines(path, options))])
    if texts.str.contains(_SEGMENT_LINE).any():
        return _segments
    if extension in _MARKUP and texts.str.contains(r"^\s*<").any():
        raise InputError(
            f"{path} has no <seg> elements, so its sentences cannot be kept out of training.\n"
            "Save them as plain text, one on each line. If it is TMX or XLIFF, rename it to .tmx "
            "or .xlf."
        )
    if extension == ".csv" and not texts.str.contains(r"\t|^\s*$").all():
        return None
    return _cells


def _lines(path: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    return (whole(rows, path) for rows in lines.read(path, (), options))


def _cells(path: Path, options: ReadOptions) -> Iterator[Text]:
    """Each line of a file, or the texts between its tabs. Only a table's cells may be quoted."""
    if formats.kind(path) not in (".tsv", ".csv"):
        options = options.model_copy(update={"quoted": bool(options.quoted)})
    for rows in filter(len, tsv.records(path, (), options)):
        whole(rows.with_columns(malformed=pl.col("cells").is_null()), path)
        usual = min(rows["cells"].list.len().mode())
        for line, cells in rows["line", "cells"].iter_rows():
            yield from ((line, text) for text in _texts_in(cells, usual))


def _texts_in(cells: list[str], usual_width: int) -> list[str]:
    """A row's cells except its ids, and also those cells joined, in case a tab is a stray."""
    texts = [at for at, cell in enumerate(cells) if not ROW_ID.fullmatch(cell.strip())]
    # If all look like ids, the text may be one such as COVID-19, or a line's only cell.
    texts = texts or [
        at for at, c in enumerate(cells) if len(cells) == 1 or any(map(str.isalpha, c))
    ]
    spans = [(at, at) for at in texts] + [(at, texts[-1]) for at in texts[:1]]
    if len(cells) > usual_width:
        spans += [(0, len(cells) - 1), *pairwise(range(len(cells)))]
    return [" ".join(cells[first : last + 1]) for first, last in dict.fromkeys(spans)]


def _segments(path: Path, options: ReadOptions) -> Iterator[Text]:
    """WMT's <seg> elements, and any line that is no markup. Its SGML is not well-formed XML."""
    markup = "\n".join(text for rows in _lines(path, options) for text in rows["text"])
    line, end = 1, 0
    for segment in (*_SEGMENT.finditer(markup), None):
        between = markup[end : segment.start() if segment else None].split("\n")
        for number, text in enumerate(between, line):
            if re.search(r"(?i)<seg[\s>]", text):
                raise _unreadable(path, number, "Close its <seg> with </seg>.")
            if not text.lstrip().startswith("<"):
                yield number, text
        line += len(between) - 1
        if segment:
            yield line, html.unescape(_TAG.sub("", segment[1] or "")).strip()
            line, end = line + segment[0].count("\n"), segment.end()


def _read_as_source(
    paths: Sequence[Path], langs: Sequence[Language], options: ReadOptions
) -> Iterator[pl.DataFrame]:
    names, first = text_columns(langs), True
    for rows in filter(len, formats.read(paths, langs, options)):
        if first and rows["malformed"][0] and (cells := _headings(rows[names[0]][0])):
            headings = [(rows["line"][0], c, side) for c in cells for side in range(len(names))]
            yield from framed(headings, SCHEMA)
            rows = rows[1:]
        first = False
        for side, name in enumerate(names):
            yield whole(rows, " or ".join(map(str, paths))).select("line", text=name, side=side)


def _headings(raw: str | None) -> list[str]:
    """The cells of a row that was set aside because it might be a header, or else none."""
    cells = re.split("[\t,;|]", raw or "")
    plain = not any(PROSE.search(cell) or re.search(r"[\0{]", cell) for cell in cells)
    return cells if plain and len(cells) >= 2 else []


def whole(rows: pl.DataFrame, path: Path | str) -> pl.DataFrame:
    """Return a test set's rows, or raise InputError if one is malformed."""
    if len(bad := rows.filter("malformed")):
        fix = "Mend that row, which may have a stray separator, an open quote or a NUL, or be a header."
        raise _unreadable(path, bad["line"][0], fix)
    return rows


def _unreadable(path: Path | str, line: int, fix: str) -> InputError:
    return InputError(
        f"{path}, line {line}, cannot be read, so it could not be kept out of training.\n{fix}"
    )
