"""Limits that stop a wrong or hostile file before it fills the memory or the disk."""

from pathlib import Path

import polars as pl

from bitextile.errors import InputError

MAX_LINE = 1_000_000
# Text compresses about 4 times, and repetitive XML up to about 50.
MAX_EXPANSION = 200
ALWAYS_ALLOWED = 32_000_000


def check_lengths(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """The same rows, if none has too long a text."""
    texts = pl.col(pl.String)
    # Bytes are counted already, and characters are not.
    long = rows.filter(pl.any_horizontal(texts.str.len_bytes() > MAX_LINE))
    long = long.filter(pl.any_horizontal(texts.str.len_chars() > MAX_LINE))
    if len(long):
        raise InputError(
            f"{path}, line {long['line'][0]:,}, is longer than the limit of {MAX_LINE:,} "
            "characters.\nPut each sentence or paragraph on a line of its own."
        )
    return rows


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MAX_EXPANSION * packed):
        raise InputError(
            f"{path} decompresses to more than the limit of {MAX_EXPANSION} times its size.\n"
            "If you trust it, save it as uncompressed text."
        )
