"""Parquet, with a column for each text or Hugging Face's `translation` struct."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import columns
from bitextile.formats.compression import refusing
from bitextile.formats.limits import check_expansion
from bitextile.formats.rows import ReadOptions, Write
from bitextile.schemas.frames import SHARD_ROWS
from bitextile.text.languages import Language

_BATCH = 500  # Rows that are unpacked before their size is known.


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    errors = pa.ArrowException, pl.exceptions.PolarsError, UnicodeError
    with refusing(path, *errors), path.open("rb") as opened, pq.ParquetFile(opened) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_expansion(path, path.stat().st_size, sum(group.total_byte_size for group in groups))
        fields = file.schema_arrow.empty_table().flatten().schema
        layout = columns.require(path, fields.names, langs, options)
        names = {str(index): fields.names[index] for index in layout.used}
        for field in map(fields.field, layout.used):
            if pa.types.is_nested(field.type):
                raise InputError(
                    f"{path}: column {field.name} holds {field.type}, not text.\n"
                    "Name the texts with `columns`."
                )
        first = 1
        batches = _checked(path, file.iter_batches(_BATCH, columns=list(names.values())))
        while several := list(islice(batches, SHARD_ROWS // _BATCH)):
            flat = pa.Table.from_batches(several).flatten()
            rows = pl.DataFrame({key: flat[name] for key, name in names.items()}).cast(pl.String)
            rows = rows.with_columns(
                line=pl.int_range(first, first + len(rows)),
                raw=pl.concat_str(list(names), separator="\t", ignore_nulls=True),
                malformed=False,
            )
            first += len(rows)
            yield layout.select(rows, lambda index: pl.col(str(index)), langs)


def _checked(path: Path, batches: Iterator[Any]) -> Iterator[Any]:
    """The declared sizes count a repeated value once, so what comes out is measured too."""
    packed, unpacked = path.stat().st_size, 0
    for batch in batches:
        unpacked += batch.get_total_buffer_size()
        check_expansion(path, packed, unpacked)
        batch.validate(full=True)  # Polars trusts Arrow's strings to be UTF-8.
        yield batch


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    """The first frame, which may be empty, gives the schema."""
    import pyarrow.parquet as pq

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
