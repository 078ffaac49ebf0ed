"""The parts of results that the commands print."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bitextile.schemas.report import Cell, Section, shown

if TYPE_CHECKING:
    from bitextile.corpus.explain import Pair, Story
    from bitextile.flows.graphs.backtranslate import Backtranslated
    from bitextile.refresh.publish import Refreshed


def table_lines(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """A table as plain text. Numbers are aligned right, and nothing is cut to fit."""
    rows = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [header, *(list(map(shown, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        yield "  ".join(c.rjust(w) if n else c.ljust(w) for c, w, n in cells).rstrip()


def rounds(result: "Backtranslated") -> list[Section]:
    """For each language pair, the dev scores of its rounds of back-translation."""
    from bitextile.backtranslation.summary import section

    return [section(loop) for loop in result.loops]


def unpublished_translations(result: "Refreshed") -> list[Section]:
    """The part of a refresh's report that lists the human translations it left out, if any."""
    from bitextile.corpus.report import UNPUBLISHED

    return [section for section in result.summary if section.title == UNPUBLISHED]


def first_pairs(story: "Story") -> list["Pair"]:
    """The pairs of a story that are worth listing. It holds more if the search was cut short."""
    from bitextile.corpus.explain import MOST

    return story.pairs[:MOST]
