"""What a model has computed, looked up by the hash of its input so that it is computed once."""

import secrets
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from bitextile.errors import InputError
from bitextile.formats.atomic import PARTIAL
from bitextile.progress import note
from bitextile.text.hashing import checksum

_INDEX = pl.Schema({"hash": pl.UInt64(), "segment": pl.Categorical(), "row": pl.UInt32()})


def _is_sound(segment: Path) -> bool:
    """A worker checks each once, and not again for each of its tasks."""
    stat = segment.stat()
    return _checksum(segment, stat.st_size, stat.st_mtime_ns) == segment.stem


@cache
def _checksum(file: Path, size: int, time: int) -> str:
    return checksum(file)


class RowStore:
    """Rows with a `hash` column, in append-only Arrow segments that are read by memory map."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = _INDEX.to_frame()
        self._indexed: set[str] = set()
        self._lock = threading.Lock()

    def add(self, rows: pl.DataFrame) -> None:
        """A segment is named for its bytes, which tells a damaged one from a sound one."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{PARTIAL}{secrets.token_hex(4)}"
        rows.rechunk().write_ipc(draft)
        draft.replace(self.folder / f"{checksum(draft)}.arrow")

    def forget(self, hashes: pl.Series) -> None:
        unwanted = pl.col("hash").is_in(hashes.implode())
        for name in self._current().filter(unwanted)["segment"].unique():
            if len(rest := self._segment(name).filter(~unwanted)):
                self.add(rest)
            self.discard([name])

    def discard(self, segments: Iterable[str]) -> None:
        for name in segments:
            (self.folder / name).unlink(missing_ok=True)

    def missing(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One row for each `hash` that is not stored."""
        unknown = rows.join(self._current(), on="hash", how="anti", maintain_order="left")
        return unknown.unique("hash", keep="first", maintain_order=True)

    def places(self, hashes: pl.Series) -> pl.DataFrame:
        """The `segment` and `row` of each stored hash, in order."""
        wanted = hashes.to_frame("hash").with_row_index("wanted_at")
        found = self._current().join(wanted, on="hash")
        found = found.unique("wanted_at", keep="first").sort("wanted_at")
        if len(found) < len(hashes):
            raise InputError(
                f"{self.folder} lacks rows that this run had stored. Run again.\n"
                "On a cluster, give every worker the same workspace and kind of processor."
            )
        return found

    def get(self, hashes: pl.Series) -> pl.DataFrame:
        """The rows of one or more stored hashes, in order."""
        parts = [
            self._segment(str(segment))[places["row"]].with_columns(places["wanted_at"])
            for (segment,), places in self.places(hashes).group_by("segment")
        ]
        return pl.concat(parts).sort("wanted_at").drop("wanted_at")

    def matrix(self, hashes: pl.Series, column: str) -> NDArray[Any]:
        """A column of arrays for one or more stored hashes, with no copy but the result."""
        matrix = None
        for (segment,), places in self.places(hashes).group_by("segment"):
            stored = self._segment(str(segment), column)[column].to_numpy()
            if matrix is None:
                matrix = np.empty((len(hashes), stored.shape[1]), stored.dtype)
            matrix[places["wanted_at"].to_numpy()] = stored[places["row"].to_numpy()]
        assert matrix is not None
        return matrix

    def _segment(self, name: str, *columns: str) -> pl.DataFrame:
        table = pa.ipc.open_file(pa.memory_map(str(self.folder / name))).read_all()
        return pl.DataFrame(table.select(columns) if columns else table)

    def _current(self) -> pl.DataFrame:
        """The index, with the segments that any process has added since it was last read."""
        with self._lock:
            names = {file.name for file in self.folder.glob("[0-9a-f]*.arrow")}
            if self._indexed - names:
                self._index, self._indexed = _INDEX.to_frame(), set()
            new = sorted(names - self._indexed)
            if damaged := {n for n in new if not _is_sound(self.folder / n)}:
                note(f"Rebuilding {len(damaged)} damaged cache files of {self.folder.parent.name}")
                self.discard(damaged)
                names -= damaged
            added = [
                self._segment(name, "hash")
                .with_columns(segment=pl.lit(name), row=pl.int_range(pl.len()))
                .cast(_INDEX)
                for name in sorted(names - self._indexed)
            ]
            self._index, self._indexed = pl.concat([self._index, *added]), names
            return self._index
