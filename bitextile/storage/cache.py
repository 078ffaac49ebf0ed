"""The step cache: the one way that a run resumes."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import polars as pl

from bitextile.formats.atomic import atomically, remove, temporary_folder
from bitextile.progress import note
from bitextile.storage.rows import RowStore
from bitextile.text.hashing import checksum, digest

Store = Literal["vectors", "scores", "layouts"]
_STORES = get_args(Store)
_CHECKSUM = "checksum"


@dataclass(frozen=True)
class Shards:
    """A reference to the output of steps: frames on disk, in order."""

    folders: tuple[Path, ...] = ()

    def __add__(self, other: "Shards") -> "Shards":
        return Shards(self.folders + other.folders)

    @property
    def key(self) -> list[str]:
        """Stands for the content, in the keys of later steps."""
        return [folder.name for folder in self.folders]

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (shard.collect() for shard in self.scans())

    def count(self, where: pl.Expr | None = None) -> int:
        return int(self.columns(pl.len() if where is None else where.sum()).to_series().sum())

    def columns(self, *columns: str | pl.Expr) -> pl.DataFrame:
        """Some narrow columns of all the rows."""
        return pl.concat([shard.select(columns).collect() for shard in self.scans()])

    def take(self, rows: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
        """Some columns of the rows with these numbers, in the order given."""
        wanted = rows.cast(pl.Int64).to_frame("row").with_row_index("order")
        parts, start = [], 0
        for shard in self.scans():
            size = shard.select(pl.len()).collect().item()
            here = wanted.filter(pl.col("row").is_between(start, start + size, closed="left"))
            read = shard.select(columns).head(size if len(here) else 0).collect()
            parts.append(read[here["row"] - start].with_columns(here["order"]))
            start += size
        return pl.concat(parts).sort("order").drop("order")

    def scans(self) -> Iterator[pl.LazyFrame]:
        files = (file for folder in self.folders for file in _frames(folder))
        return (pl.scan_ipc(file, glob=False, hive_partitioning=False) for file in files)


def _frames(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.arrow"))


def _is_intact(folder: Path) -> bool:
    stored = folder / _CHECKSUM
    return stored.is_file() and stored.read_bytes() == checksum(*_frames(folder)).encode()


class Cache:
    """A folder that is safe to delete. Where it is read-only, new steps go to a temporary one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stores: dict[Path, RowStore] = {}

    def step(
        self, name: str, version: int, inputs: object, compute: Callable[[], Iterable[pl.DataFrame]]
    ) -> Shards:
        """The one or more frames that `compute` yields, which runs only if they are not stored.

        `inputs` must hold all that they depend on: content hashes, options and model revisions.
        Raise `version` when the step would give other frames for the same inputs.
        """
        folder = self.place(name, version, inputs)
        if folder.exists():
            if _is_intact(folder):
                with suppress(OSError):
                    folder.touch()  # For `prune`, which frees what the last refresh did not use.
                return Shards((folder,))
            note(f"Rebuilding a damaged cache entry of the step {name}")
        if not os.access(next(filter(Path.exists, folder.absolute().parents)), os.W_OK):
            return self._temporary.step(name, version, inputs, compute)
        remove(folder)
        try:
            with atomically(folder) as draft:
                draft.mkdir()
                for index, frame in enumerate(compute()):
                    frame.write_ipc(draft / f"{index:08}.arrow", compression="lz4")
                (draft / _CHECKSUM).write_text(checksum(*_frames(draft)))
        except OSError:
            if not folder.exists():  # Otherwise another worker stored the same frames first.
                raise
        return Shards((folder,))

    @cached_property
    def _temporary(self) -> "Cache":
        return Cache(temporary_folder(self))

    def place(self, name: str, version: int, inputs: object) -> Path:
        return self.folder / name / digest([version, inputs])

    def entries(self) -> list[Path]:
        """The folders of all steps."""
        return sorted(set(self.folder.glob("*/*")) - {store.folder for store in self.stores()})

    def stores(self) -> list[RowStore]:
        return [RowStore(folder) for name in _STORES for folder in self.folder.glob(f"{name}/*")]

    def spill(self, frames: Iterable[pl.DataFrame]) -> Shards:
        """Store frames that no key stands for, so that they can be read twice in little memory."""
        return self.step("spilled", 1, secrets.token_hex(), lambda: frames)

    def rows(self, name: Store, inputs: object) -> RowStore:
        """The store for one model's results. Those of different `inputs` never mix."""
        folder = self.folder / name / digest(inputs)
        return self._stores.setdefault(folder, RowStore(folder))
