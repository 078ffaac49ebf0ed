"""JSON Lines: an object for each row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bitextile.formats.rows import Write


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    yield lambda rows: rows.write_ndjson(file)
