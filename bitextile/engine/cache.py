"""The cache: the one way that a run resumes.

frames/CHECKSUM.arrow    a layer of a shard, which many entries may share
STEP/KEY.json            an entry: the shards that a step gave for some arguments
vectors/, scores/        what models computed, by the hash of each text
"""

import json
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl

from bitextile.engine.frames import is_intact, write_frame
from bitextile.engine.rows import RowStore, open_store
from bitextile.engine.shards import Shard, Shards
from bitextile.formats.atomic import PARTIAL, temporary_folder
from bitextile.progress import note
from bitextile.text.hashing import digest

Store = Literal["vectors", "scores", "layouts"]
Output = pl.DataFrame | Shard
"""Rows to store as a shard, or a shard that is stored already."""

_FRAMES = "frames"


class Cache:
    """A folder that is safe to delete. Where it is read-only, new entries go to a temporary one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def cache_key(self) -> None:
        """A step may take the cache, to call other steps. Its location is part of no key."""

    def entry(self, step: str, key: str) -> Path:
        return self.folder / step / f"{key}.json"

    def find(self, entry: Path) -> Shards | None:
        """The shards of an entry, or None if it or any of its files is missing or damaged."""
        if (shards := self.listed(entry)) is None:
            return None
        for layer in (layer for shard in shards.each for layer in shard.layers):
            if not is_intact(layer):
                if layer.exists():
                    note(f"Rebuilding a damaged cache entry of the step {entry.parent.name}")
                return None
        with suppress(OSError):
            entry.touch()  # For `prune`, which frees what the last refresh did not use.
        return shards

    def listed(self, entry: Path) -> Shards | None:
        """The shards that an entry names, whatever the state of their files."""
        try:
            return self.decode(json.loads(entry.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, entry: Path, outputs: Iterable[Output]) -> Shards:
        shards = self.store(outputs)
        if self.is_writable:
            entry.parent.mkdir(parents=True, exist_ok=True)
            draft = entry.with_name(f"{PARTIAL}{secrets.token_hex(4)}")
            draft.write_text(json.dumps(self.encode(shards)))
            draft.replace(entry)
        return shards

    def store(self, outputs: Iterable[Output]) -> Shards:
        """Store frames with no entry, so that they can be read again in little memory."""
        folder = self.folder / _FRAMES if self.is_writable else self._temporary
        return Shards(
            tuple(
                rows
                if isinstance(rows, Shard)
                else Shard((write_frame(folder, rows, "lz4"),), len(rows))
                for rows in outputs
            )
        )

    def encode(self, shards: Shards) -> list[Any]:
        """Shards as JSON values, which stay valid if the workspace moves."""
        return [([f.name for f in s.layers], s.rows, s.line_offset) for s in shards.each]

    def decode(self, encoded: list[Any]) -> Shards:
        frames = self.folder / _FRAMES
        return Shards(
            tuple(Shard(tuple(frames / n for n in layers), *rest) for layers, *rest in encoded)
        )

    def rows(self, name: Store, model: object) -> RowStore:
        """The store for one model's results. Those of different models never mix."""
        return open_store(self.folder / name / digest(model))

    def entries(self) -> list[Path]:
        others = (_FRAMES, *get_args(Store))
        return sorted(path for path in self.folder.glob("*/*") if path.parent.name not in others)

    def frames(self) -> list[Path]:
        """Every file of rows outside the stores, in whichever release's layout."""
        files = self.folder.glob("*/**/*.arrow")
        return sorted(f for f in files if f.parents[1].name not in get_args(Store))

    def stores(self) -> list[RowStore]:
        return [open_store(f) for name in get_args(Store) for f in self.folder.glob(f"{name}/*")]

    @property
    def is_writable(self) -> bool:
        return os.access(next(filter(Path.exists, (self.folder / "*").absolute().parents)), os.W_OK)

    @cached_property
    def _temporary(self) -> Path:
        return temporary_folder(self)
