"""Arrow files that are named for their checksums, which tells a damaged one from a sound one."""

import secrets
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
    try:
        return checksum(file) == file.stem
    except OSError:
        return False
