"""Tables and notes on the terminal. What comes from a user's files is printed as plain text."""

import sys
from collections.abc import Iterable, Sequence

from bitextile.schemas.report import Cell, Section, shown


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Numbers are aligned right, and nothing is cut to fit."""
    rows = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [header, *(list(map(shown, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        print("  ".join(c.rjust(w) if n else c.ljust(w) for c, w, n in cells).rstrip())


def print_section(section: Section) -> None:
    print(f"{section.title}. {section.note}\n")
    if section.table:
        table(section.table.header, section.table.rows)
        print()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def lines(batches: Iterable[Iterable[str]]) -> None:
    for batch in batches:
        sys.stdout.write("".join(f"{line}\n" for line in batch))


def as_json(value: object) -> None:
    from pydantic_core import to_json

    print(to_json(value, indent=2).decode())
