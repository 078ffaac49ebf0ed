"""Published versions. One appears whole, by a rename, and never changes."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.atomic import atomically
from bitextile.schemas.manifest import FORMAT_VERSION, Manifest
from bitextile.schemas.tables import SENTENCE_SPLITS
from bitextile.storage.card import card
from bitextile.text.hashing import file_digest

_NAME = re.compile(r"v\d{4,}")
_SPLITS = "sentence-splits.parquet"
_FILE_ROWS = 500_000


class Draft:
    """A version that is being written."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._waiting: dict[str, pl.DataFrame] = {}
        self._files: dict[str, int] = {}

    def add(self, stem: str, rows: pl.DataFrame) -> None:
        """Append rows to the files STEM-00000.parquet and on, which are cut at a fixed length."""
        rows = pl.concat([self._waiting.get(stem, rows.clear()), rows])
        while len(rows) >= _FILE_ROWS:
            self._write(stem, rows.head(_FILE_ROWS))
            rows = rows.slice(_FILE_ROWS)
        self._waiting[stem] = rows

    def flush(self) -> None:
        for stem, rows in self._waiting.items():
            if len(rows):
                self._write(stem, rows)
        self._waiting.clear()

    def seal(self, sentence_splits: pl.DataFrame) -> dict[str, str]:
        """Write the last file, and return the checksums of all."""
        self.flush()
        sentence_splits.rechunk().write_parquet(self.folder / _SPLITS)
        files = sorted(self.folder.rglob("*.parquet"))
        return {file.relative_to(self.folder).as_posix(): file_digest(file) for file in files}

    def describe(self, manifest: Manifest) -> None:
        (self.folder / "manifest.json").write_text(manifest.model_dump_json(indent=2), "utf-8")
        (self.folder / "README.md").write_text(card(manifest), "utf-8")

    def _write(self, stem: str, rows: pl.DataFrame) -> None:
        index = self._files[stem] = self._files.get(stem, -1) + 1
        rows.rechunk().write_parquet(self.folder / f"{stem}-{index:05}.parquet", mkdir=True)


class UnchangedError(Exception):
    """Raised inside `Versions.draft` to publish nothing."""


class Versions:
    """A workspace's corpus folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        """Oldest first."""
        names = (path.name for path in self.folder.glob("v*") if _NAME.fullmatch(path.name))
        return sorted(names, key=lambda name: int(name[1:]))

    def newest(self) -> Manifest | None:
        return self.manifest(names[-1]) if (names := self.names()) else None

    def manifest(self, name: str) -> Manifest:
        stored = json.loads((self.folder / name / "manifest.json").read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{self.folder / name} has format version {stored['format_version']}, and this "
                f"Bitextile reads up to {FORMAT_VERSION}. Upgrade Bitextile."
            )
        return Manifest.model_validate(stored)

    def sentence_splits(self) -> pl.DataFrame:
        """The split of every sentence that has been published."""
        if names := self.names():
            return pl.read_parquet(self.folder / names[-1] / _SPLITS, glob=False)
        return SENTENCE_SPLITS.to_frame()

    @contextmanager
    def draft(self) -> Iterator[Draft]:
        """Yield the next version, and publish it unless the block raises."""
        names = self.names()
        name = f"v{int(names[-1][1:]) + 1 if names else 1:04}"
        with atomically(self.folder / name) as folder:
            folder.mkdir()
            yield Draft(name, folder)

    def point_latest(self, name: str) -> None:
        with atomically(self.folder / "LATEST") as file:
            file.write_text(f"{name}\n", "utf-8")
