"""Arrow files that are named for their checksums, which tells a damaged one from a sound one."""

import secrets
from functools import lru_cache
from pathlib import Path
from typing import Literal

import polars as pl

from bitextile.formats.atomic import PARTIAL
from bitextile.text.hashing import checksum


def write_frame(
    folder: Path, rows: pl.DataFrame, compression: Literal["lz4", "uncompressed"]
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{PARTIAL}{secrets.token_hex(4)}"
    try:
        rows.rechunk().write_ipc(draft, compression=compression)
        return draft.replace(folder / f"{checksum(draft)}.arrow")
    finally:
        draft.unlink(missing_ok=True)


def is_intact(file: Path) -> bool:
    """A process reads each file once for this, and again only if the file has changed."""
    try:
        stat = file.stat()
        return _checksum(file, stat.st_size, stat.st_ctime_ns) == file.stem
    except OSError:
        return False


@lru_cache(1 << 18)
def _checksum(file: Path, size: int, changed: int) -> str:
    return checksum(file)
