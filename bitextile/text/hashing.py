"""Hashes that are stored, and so must not change between releases as Polars' own may."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import xxhash
from pydantic_core import to_jsonable_python

_FILE_HASHES: dict[object, str] = {}


def digest(value: object) -> str:
    """A name for any value that JSON can hold, options and dataclasses included."""
    plain = to_jsonable_python(value)
    return xxhash.xxh3_128_hexdigest(json.dumps(plain, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, as `sha256sum` prints it."""
    return _file_hash(path, hashlib.sha256)


def checksum(path: Path) -> str:
    """A hash of a file that is quick enough to check whenever the file is used."""
    return _file_hash(path, xxhash.xxh3_128)


def _file_hash(path: Path, algorithm: Callable[[], Any]) -> str:
    """A process reads a file once for this, and again only if the file has changed."""
    with path.open("rb") as file:
        stat = os.fstat(file.fileno())
        state = (
            algorithm,
            stat.st_dev,
            stat.st_ino,
            stat.st_size,
            stat.st_mtime_ns,
            stat.st_ctime_ns,
        )
        if known := _FILE_HASHES.get(state):
            return known
        # A file that was written a moment ago could change again and keep its dates.
        is_settled = time.time() - stat.st_ctime > 2
        result = hashlib.file_digest(file, algorithm).hexdigest()
    if is_settled:
        _FILE_HASHES[state] = result
    return result


def hashed(texts: pl.Expr) -> pl.Expr:
    """The 64-bit XXH3 of each text."""
    return texts.cast(pl.Binary).map_batches(_xxh3, pl.UInt64, is_elementwise=True)


def hash_sum(texts: pl.Series) -> int:
    """Stands for some texts, in whatever order."""
    return pl.select(hashed(pl.lit(texts)).sum()).item()


def hexadecimal(hashes: pl.Expr) -> pl.Expr:
    """Each 64-bit hash as 16 hexadecimal digits."""
    return hashes.map_batches(_hex, pl.String, is_elementwise=True)


def _hex(hashes: pl.Series) -> pl.Series:
    octets = hashes.to_numpy().astype(">u8").view("S8")
    buffers = [None, pa.py_buffer(octets)]
    return pl.Series(pa.Array.from_buffers(pa.binary(8), len(hashes), buffers)).bin.encode("hex")


def _xxh3(texts: pl.Series) -> pl.Series:
    hashes = map(xxhash.xxh3_64_intdigest, texts.to_list())
    return pl.Series(np.fromiter(hashes, np.uint64, len(texts)))


PAIR_HASH = hashed(pl.concat_str("src", "tgt", separator="\t"))
