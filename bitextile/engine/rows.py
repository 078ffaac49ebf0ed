"""What a model has computed, looked up by the hash of its input so that it is computed once."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from bitextile.engine.frames import is_intact, write_frame
from bitextile.errors import InputError
from bitextile.progress import note

_ABSENT = -1


class RowStore:
    """Rows with a `hash` column, in append-only Arrow segments that are read by memory map.

    A lookup costs what it asks for, however much is stored: it searches a few sorted arrays in
    memory, and checks only the segments that it finds something in.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._forget_index()

    def __reduce__(self) -> tuple[object, ...]:
        return open_store, (self.folder,)

    def add(self, rows: pl.DataFrame) -> None:
        with self._lock:
            self._catch_up()
            self._index([write_frame(self.folder, rows, "uncompressed").name])
            self._listed_at = self._changed_at()

    def missing(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One row for each `hash` that is not stored."""
        unknown = rows.filter(pl.Series(self._locate(rows["hash"])[0] == _ABSENT))
        return unknown.unique("hash", keep="first", maintain_order=True)

    def places(self, hashes: pl.Series) -> pl.DataFrame:
        """The `segment` and `row` of each stored hash, in order, with its number as `wanted_at`."""
        numbers, rows, segments = self._locate(hashes)
        if (numbers == _ABSENT).any():
            self._listed_at = _ABSENT  # Another process may have written at the same moment.
            numbers, rows, segments = self._locate(hashes)
        if (numbers == _ABSENT).any():
            raise InputError(
                f"{self.folder} lacks rows that this run had stored. Run again.\n"
                "On a cluster, give every worker the same workspace and kind of processor."
            )
        names = pl.Series(numbers).replace_strict(segments, return_dtype=pl.String)
        return pl.DataFrame({"hash": hashes, "segment": names, "row": rows}).with_row_index(
            "wanted_at"
        )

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

    def forget(self, hashes: pl.Series) -> None:
        """Delete the rows of these hashes from the disk."""
        while holding := list(self._locate(hashes)[2].values()):
            for name in holding:
                if len(rest := self._segment(name).filter(~pl.col("hash").is_in(hashes.implode()))):
                    self.add(rest)
            self.discard(holding)

    def discard(self, segments: Iterable[str]) -> None:
        with self._lock:
            for name in segments:
                (self.folder / name).unlink(missing_ok=True)
            self._forget_index()

    def _locate(self, hashes: pl.Series) -> tuple[NDArray[Any], NDArray[Any], dict[int, str]]:
        """The segment's number and the row of each hash, and the names of those segments."""
        wanted = hashes.to_numpy()
        with self._lock:
            self._catch_up()
            places = np.full(len(wanted), _ABSENT, np.int64)
            for stored, own in self._runs:
                at = stored.searchsorted(wanted).clip(max=len(stored) - 1)
                places = np.where(stored[at] == wanted, own[at], places)
            numbers = places >> 32
            segments = {n: self._names[n] for n in np.unique(numbers).tolist() if n != _ABSENT}
            if damaged := [name for name in segments.values() if not is_intact(self.folder / name)]:
                self._discard_damaged(damaged)
                return self._locate(hashes)
            return numbers, places & 0xFFFFFFFF, segments

    def _catch_up(self) -> None:
        """Index the segments that other processes have added since the folder was last listed."""
        if (changed_at := self._changed_at()) == self._listed_at:
            return None
        names = {file.name for file in self.folder.glob("[0-9a-f]*.arrow")}
        if not names.issuperset(self._names):
            self._forget_index()
        new = sorted(names.difference(self._names))
        try:
            self._index(new)
        except (pa.ArrowException, KeyError, OSError):
            if not (damaged := [name for name in new if not is_intact(self.folder / name)]):
                raise
            self._discard_damaged(damaged)
            return self._catch_up()
        self._listed_at = changed_at
        return None

    def _index(self, names: list[str]) -> None:
        """Add a sorted run of hashes. Runs of like size are merged, so that there are always few."""
        hashes = [self._table(name)["hash"].to_numpy() for name in names]
        places = [(n << 32) + np.arange(len(own)) for n, own in enumerate(hashes, len(self._names))]
        self._names += names
        if not sum(map(len, hashes)):
            return
        while self._runs and len(self._runs[-1][0]) <= 2 * sum(map(len, hashes)):
            for merged, older in zip((hashes, places), self._runs.pop(), strict=True):
                merged.append(older)
        order = (stored := np.concatenate(hashes)).argsort()
        self._runs.append((stored[order], np.concatenate(places)[order]))

    def _forget_index(self) -> None:
        self._names: list[str] = []
        self._runs: list[tuple[NDArray[np.uint64], NDArray[np.int64]]] = []
        self._listed_at = _ABSENT

    def _discard_damaged(self, names: list[str]) -> None:
        note(f"Rebuilding {len(names)} damaged cache files of {self.folder.parent.name}")
        self.discard(names)

    def _changed_at(self) -> int:
        return self.folder.stat().st_mtime_ns if self.folder.exists() else 0

    def _table(self, name: str) -> Any:
        return pa.ipc.open_file(pa.memory_map(str(self.folder / name))).read_all()

    def _segment(self, name: str, *columns: str) -> pl.DataFrame:
        table = self._table(name)
        return pl.DataFrame(table.select(columns) if columns else table)


@lru_cache(16)
def open_store(folder: Path) -> RowStore:
    """The store in a folder. A worker keeps its index from one task to the next."""
    return RowStore(folder)
