"""Tab-separated text. Quotes are text, unless the file was plainly saved with quoted cells."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import quoting, tables
from bitextile.formats.lines import lines
from bitextile.formats.rows import ReadOptions, Write
from bitextile.text.languages import Language

_QUOTED = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)"(?![^\t\n])')
_SAMPLE = 2000


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return tables.read(path, records(path, langs, options), langs, options, headed=False)


def records(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    """The `line`, `raw` text and `cells` of each row that is not empty."""
    frames, quoted, text = lines(path, options), options.quoted, pl.col("text")
    tabs = len(langs) < 2
    for rows in frames:
        if quoted is None and len(quotes := rows["text"].str.contains('"').arg_true()):
            quoted = _is_quoted(rows["text"].slice(max(0, quotes[0] - 10), _SAMPLE).to_list())
        if quoted:
            rest = quoting.numbered(chain([rows], frames))
            yield from tables.frames_of(quoting.records(rest, "\t"))
            return
        rows = rows.filter(text.str.contains(r"\S"))
        tabs = tabs or rows["text"].str.contains("\t").any()
        if len(rows) and not tabs:
            raise InputError(
                f"{path} has no tabs. A TSV holds a text, a tab and its translation.\n"
                "If commas or semicolons separate its columns, rename it to .csv."
            )
        cells = text.str.replace_all("\0", "", literal=True).str.split("\t")
        yield rows.select("line", raw=text, cells=cells)


def _is_quoted(sample: list[str]) -> bool:
    """Whether every quote fits CSV's rules, and some could hardly be a sentence's own."""
    text = "\n".join(sample)
    inside, outside = _QUOTED.findall(text), _QUOTED.sub("", text)
    if len(sample) == _SAMPLE:  # The sample may end inside a cell.
        outside = re.sub(r'(?<![^\t\n])"(?:[^"]++|"")*+\Z', "", outside)
    if '"' in outside or not inside:
        return False
    return (
        any('""' in cell for cell in inside)
        # Tabs or line breaks in cells: honouring the quotes makes the rows more alike.
        or len(_widths(_QUOTED.sub("x", text))) < len(_widths(text))
        # Every text is quoted.
        or (len(inside) > 2 and not re.search(r"[^\W\d]", outside))
        # Excel quotes exactly the cells that hold a comma.
        or (len(inside) > 2 and "," not in outside and all("," in cell for cell in inside))
    )


def _widths(text: str) -> set[int]:
    return {line.count("\t") for line in text.split("\n") if line.strip()}


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    def write(rows: pl.DataFrame) -> None:
        flat = rows.with_columns(pl.col(pl.List(pl.String)).list.join(","))
        text = flat.write_csv(separator="\t", include_header=False, quote_style="never")
        file.write(text.encode())

    yield write
