"""Parquet."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import polars as pl
import pyarrow.parquet as pq

from bitextile.formats.rows import Write


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    """The first frame, which may be empty, gives the schema."""
    opened = None
    with ExitStack() as stack:

        def write(rows: pl.DataFrame) -> None:
            nonlocal opened
            table = rows.to_arrow()
            if opened is None:
                opened = stack.enter_context(
                    pq.ParquetWriter(file, table.schema, compression="zstd")
                )
            opened.write_table(table)

        yield write
