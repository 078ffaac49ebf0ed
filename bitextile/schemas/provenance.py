"""Where a row comes from. `source` says it for people, and code reads the other columns."""

import polars as pl

PLACES = pl.Schema(
    {
        "src_file": pl.String(),
        "src_line": pl.UInt32(),
        "tgt_file": pl.String(),
        "tgt_line": pl.UInt32(),
    }
)
"""The file and first line of each side of a pair. Null where a person or a model wrote that side."""


def with_places(rows: pl.LazyFrame, line_offset: int) -> pl.LazyFrame:
    """Shift the `line` of some rows from a file, and add the columns that follow from it."""
    rows, line = rows.with_columns(pl.col("line") + line_offset), pl.col("line")
    if "file" in rows.collect_schema():
        source = _place("file")
        document = pl.when("is_document").then(source).otherwise("document")
        return rows.with_columns(source=source, document=document)
    other = pl.when(pl.col("tgt_file") != pl.col("src_file")).then(_place("tgt_file"))
    return rows.with_columns(
        src_line=line.cast(pl.UInt32),
        tgt_line=line.cast(pl.UInt32),
        source=pl.concat_str(_place("src_file"), other, separator=" + ", ignore_nulls=True),
        position=pl.when(pl.col("document").is_not_null()).then(line.cast(pl.UInt32)),
    )


def _place(file: str) -> pl.Expr:
    return pl.concat_str(file, "line", separator=":")
