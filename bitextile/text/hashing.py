"""Hashes that are stored, and so must not change between releases as Polars' own may."""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import xxhash
from pydantic_core import to_jsonable_python


def digest(value: object) -> str:
    """A name for any value that JSON can hold, options and dataclasses included."""
    plain = to_jsonable_python(value)
    return xxhash.xxh3_128_hexdigest(json.dumps(plain, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, as `sha256sum` prints it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(*files: Path) -> str:
    """A hash of some files' bytes that is quick enough to check whenever they are used."""
    total = xxhash.xxh3_128()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest()


def hashed(texts: pl.Expr) -> pl.Expr:
    """The 64-bit XXH3 of each text."""
    return texts.cast(pl.Binary).map_batches(_xxh3, pl.UInt64, is_elementwise=True)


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
