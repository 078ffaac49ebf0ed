"""What a run has to say, in a form that a page and the dashboard can both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Bars:
    title: str
    values: Mapping[str, int]


@dataclass(frozen=True)
class Histogram:
    title: str
    low: float
    high: float
    counts: Sequence[int]
    threshold: float | None


@dataclass(frozen=True)
class Lines:
    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


Chart = Bars | Histogram | Lines


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    charts: Sequence[Chart] = ()
    table: Table | None = None
    quotes: bool = False
    """Whether its table holds corpus text."""


def shown(cell: Cell) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    return f"{cell:.2f}" if isinstance(cell, float) else cell or ""
