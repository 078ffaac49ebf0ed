"""Tab-separated pairs. Quotes are text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.lines import lines
from bitextile.formats.rows import ReadOptions, Write
from bitextile.text.languages import Language


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    width = None
    cells = pl.col("text").str.split("\t")
    for rows in lines(path, options):
        if width is None:
            widths = rows.select(cells.list.len()).filter(pl.col("text") > 1).to_series()
            if widths.is_empty():
                raise InputError(
                    f"{path} has no tabs. A TSV holds a text, a tab and its translation."
                )
            width = widths.mode().min()
        yield rows.select(
            "line",
            src=cells.list.first(),
            tgt=cells.list.get(1, null_on_oob=True),
            malformed=cells.list.len() > width,
        )


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    def write(rows: pl.DataFrame) -> None:
        flat = rows.with_columns(pl.col(pl.List(pl.String)).list.join(","))
        flat.write_csv(file, separator="\t", include_header=False, quote_style="never")

    yield write
