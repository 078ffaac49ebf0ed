"""CSV, separated by commas, semicolons, tabs or bars."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import polars as pl

from bitextile.formats import quoting, tables
from bitextile.formats.lines import lines
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import Language

# In a tie the first wins, since it is the least likely to be part of a sentence.
_SEPARATORS = "\t|;,"


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    rest = quoting.numbered(lines(path, options))
    head = list(islice(rest, 200))
    if head and (declared := re.fullmatch(r'"?sep=([^"\s]|\t)"?', head[0][1])):  # Excel's hint
        separator, head = declared[1], head[1:]
    else:
        separator = _separator(path, head, langs)
    frames = tables.frames_of(quoting.records(chain(head, rest), separator))
    return tables.read(path, frames, langs, options, headed=True)


def _separator(path: Path, head: list[quoting.Line], langs: Sequence[Language]) -> str:
    """The one that gives a header, or else that divides most rows alike."""

    def fit(separator: str) -> tuple[bool, int, bool]:
        rows = [cells or [] for *_, cells in quoting.records(head, separator)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        alike = max(widths.values(), default=0)
        alike *= 2 * widths.total() > len(rows) or len(langs) > 1
        return tables.has_header(path, rows, langs), alike, not alike and separator == ","

    return max(_SEPARATORS, key=fit)
