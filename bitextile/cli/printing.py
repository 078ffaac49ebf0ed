"""Tables and notes on the terminal. What comes from a user's files is printed as plain text."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bitextile.api.reports import table_lines

if TYPE_CHECKING:
    from bitextile.schemas.report import Cell, Section


def table(header: Sequence[str], rows: Iterable[Sequence["Cell"]]) -> None:
    print(*table_lines(header, rows), sep="\n")


def print_section(section: "Section") -> None:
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
