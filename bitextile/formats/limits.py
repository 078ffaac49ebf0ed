"""Limits that stop a wrong or hostile file before it fills the memory or the disk."""

from pathlib import Path

import polars as pl

from bitextile.errors import InputError

MAX_LINE = 1_000_000
# Text compresses about 4 times, and repetitive XML up to about 50.
MAX_EXPANSION = 200
ALWAYS_ALLOWED = 32_000_000
MAX_MARKUP = 32_000_000
# Excel's own limits.
MAX_SHEET_ROWS = 1_048_576
MAX_COLUMNS = 16_384


def check_lengths(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows, or raise InputError if a text is longer than MAX_LINE."""
    texts = pl.col(pl.String)
    # Bytes are counted already, and characters are not.
    long = rows.filter(pl.any_horizontal(texts.str.len_bytes() > MAX_LINE))
    long = long.filter(pl.any_horizontal(texts.str.len_chars() > MAX_LINE))
    if len(long):
        raise too_long(path, long["line"][0])
    return rows


def too_long(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line:,}, is longer than the limit of {MAX_LINE:,} "
        "characters.\nPut each sentence or paragraph on a line of its own."
    )


def check_markup(path: Path, pending: int) -> None:
    """Refuse a file once its parser has buffered too many bytes without giving a row."""
    if pending > MAX_MARKUP:
        raise InputError(
            f"{path} has more than the limit of {MAX_MARKUP // 10**6} MB in one segment or "
            "paragraph, or between two.\nDivide its text, or save it without embedded files."
        )


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MAX_EXPANSION * packed):
        raise InputError(
            f"{path} decompresses to more than the limit of {MAX_EXPANSION} times its size.\n"
            "If you trust it, save it as uncompressed text."
        )
