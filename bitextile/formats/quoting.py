"""Cells in quotes, as RFC 4180 has them. A quote that is left open spoils only its own line."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

import polars as pl

from bitextile.formats.limits import MAX_LINE
from bitextile.formats.tables import Record

Line = tuple[int, str]
_MAX_SPAN = 200  # Lines in one record.


def numbered(frames: Iterable[pl.DataFrame]) -> Iterator[Line]:
    return (line for rows in frames for line in rows.iter_rows())


def records(lines: Iterable[Line], separator: str) -> Iterator[Record]:
    """The line, raw text and cells of each record that is not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = iter(lines)
    retry: deque[Line] = deque()
    consumed: list[Line] = []

    def feed() -> Iterator[str]:
        while len(consumed) < _MAX_SPAN and (
            line := retry.popleft() if retry else next(lines, None)
        ):
            consumed.append(line)
            yield line[1].replace("\r", " ").replace("\0", "") + "\n"

    width = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=True
            ):
                raw = consumed[0][1]
                if len(consumed) > 1:
                    if len(cells) < width:  # Two stray quotes have swallowed what lay between.
                        raise csv.Error
                    raw = "\n".join(text for _, text in consumed)
                if "".join(cells).strip() or "\0" in raw:
                    width = len(cells)
                    yield consumed[0][0], raw, cells
                consumed.clear()
            return
        except csv.Error:
            yield *consumed[0], None
            retry.extendleft(reversed(consumed[1:]))
            consumed.clear()
