"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from bitextile.schemas.report import Cell, shown


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~!#$])", r"\\\1", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    cells = ([escaped(shown(cell)) for cell in row] for row in (header, *rows))
    lines = [next(cells), ["---"] * len(header), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
