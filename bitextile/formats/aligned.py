"""Two files whose lines translate each other one by one."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.schemas.frames import rebatched


def paired(
    paths: tuple[Path, Path], src: Iterator[pl.DataFrame], tgt: Iterator[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    counts = [0, 0]
    offset, shifted = None, pl.DataFrame()
    for a, b in zip_longest(rebatched(src), rebatched(tgt), fillvalue=pl.DataFrame()):
        counts = [counts[0] + len(a), counts[1] + len(b)]
        if counts[0] == counts[1] and len(a) and shifted.is_empty():
            # Tables skip empty rows, and one skipped on a single side would shift the rest.
            offsets = a["line"] - b["line"]
            offset = offsets[0] if offset is None else offset
            shifted = a.filter(offsets != offset)
            malformed = a["malformed"] | b["malformed"]
            yield a.select("line", src="text", tgt=b["text"], malformed=malformed)
    if counts[0] != counts[1]:
        raise InputError(
            f"{paths[0]} has {counts[0]:,} lines and {paths[1]} has {counts[1]:,}, so they cannot "
            "be paired.\nIf they are not aligned line by line, pair them with: "
            f"bitextile mine --documents {paths[0]} {paths[1]}"
        )
    if len(shifted):
        raise InputError(
            f"{paths[0]} and {paths[1]} have their rows on different lines from line "
            f"{shifted['line'][0]:,}, so they cannot be paired.\nSave both as plain text."
        )
