"""Where a row comes from. `source` says it for people, and code reads the other columns."""

from collections.abc import Collection

import polars as pl

PLACES = pl.Schema(
    {
        "src_file": pl.String(),
        "src_line": pl.UInt32(),
        "tgt_file": pl.String(),
        "tgt_line": pl.UInt32(),
        "annotator": pl.String(),
    }
)
"""Each side's file and first line. A side that a person or a model wrote has those of its original."""

FILES = pl.col("^(src_|tgt_)?file$")
"""The file of a sentence, or those of a pair."""
FROM_LINE = ("line", "source", "src_line", "tgt_line", "position", "document")
"""The columns that change when a row moves up or down its file."""

_ANNOTATOR = r"annotator:(.*?) \(b\d+-\d+[^)]*\) \+ "
_CREDITS = rf"^(?:.*?, for round \d+ \+ )?(?:{_ANNOTATOR})*"
_PLACES = r"(?s)^(.*?):(\d+)(?:-\d+)?(?: \+ (.*):(\d+)(?:-\d+)?)?$"


def with_places(rows: pl.LazyFrame, line_offset: int) -> pl.LazyFrame:
    """Shift the `line` of some sentences or given pairs, and fill the columns that follow from it."""
    line = pl.col("line")
    rows = rows.with_columns((line + line_offset).cast(pl.UInt32))
    if "file" in rows.collect_schema():
        source = _source("file")
        document = pl.when("line_is_document").then(source).otherwise("document")
        return rows.with_columns(source=source, document=document)
    other = pl.when(pl.col("tgt_file") != pl.col("src_file")).then(_source("tgt_file"))
    return rows.with_columns(
        src_line=line,
        tgt_line=line,
        source=pl.concat_str(_source("src_file"), other, separator=" + ", ignore_nulls=True),
        position=pl.when(pl.col("document").is_not_null()).then(line),
    )


def is_from(files: Collection[str]) -> pl.Expr:
    """Whether a sentence, or either side of a pair, is from one of some files."""
    return pl.any_horizontal(FILES.is_in(list(files))).fill_null(False)


def places_from_source() -> dict[str, pl.Expr]:
    """`PLACES` for stored rows that have only a `source`.

    This is the migration for corpus formats 1 and 2, and for the items of the annotation log.
    """
    source = pl.col("source")
    places = source.str.replace(_CREDITS, "").str.extract_groups(_PLACES).struct
    columns = {
        "src_file": places[0],
        "src_line": places[1],
        "tgt_file": places[2].fill_null(places[0]),
        "tgt_line": places[3].fill_null(places[1]),
        "annotator": source.str.extract(_ANNOTATOR),
    }
    return {name: column.cast(PLACES[name]) for name, column in columns.items()}


def _source(file: str) -> pl.Expr:
    return pl.concat_str(file, "line", separator=":")
