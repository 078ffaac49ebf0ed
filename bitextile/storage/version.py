"""One version's files: reading a published one, and writing the next."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.schemas.manifest import Manifest
from bitextile.schemas.tables import FORMAT_1_PAIRS, PAIRS
from bitextile.storage.card import card
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, Traits, distinct

# Patterns for the files of each kind. The first * is a language pair's name, or a language's.
DATA, SYNTHETIC = "data/*/*", "synthetic/*/*"
REJECTED, REJECTED_SENTENCES = "rejected/*/pairs-*", "rejected/*/sentences-*"
REJECTED_SYNTHETIC = "rejected/*/synthetic-*"
SENTENCE_SPLITS_FILE = "sentence-splits.parquet"
REPORT = "report.html"

_FILE_ROWS = 500_000


@dataclass(frozen=True)
class Part:
    """One Parquet file of a version."""

    path: Path
    sha256: str
    without: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        """Its path in the version, if it holds rows."""
        return "/".join(self.path.parts[-3:])

    @property
    def split(self) -> str | None:
        """None if it holds rejected rows."""
        kind = self.path.parts[-3]
        return None if kind == "rejected" else self.path.name.partition("-")[0]

    def scan(self) -> pl.LazyFrame:
        """Its rows, with the columns of today's format."""
        rows = self.stored()
        if rows.collect_schema() == FORMAT_1_PAIRS:
            rows = rows.with_columns(document=None, position=None, repairs=[]).cast(PAIRS)
        if self.without and self.split:
            rows = rows.filter(~pl.col("id").is_in(list(self.without)))
        return rows

    def stored(self) -> pl.LazyFrame:
        rows = pl.scan_parquet(self.path, glob=False, hive_partitioning=False)
        try:
            rows.collect_schema()
        except (OSError, pl.exceptions.PolarsError):
            raise self._damaged() from None
        return rows

    def verified(self) -> pl.LazyFrame:
        """Its rows, for a use that would pass a changed file off as the version's."""
        if not self.is_intact():
            raise self._damaged()
        return self.scan()

    def is_intact(self) -> bool:
        return self.path.is_file() and file_digest(self.path) == self.sha256

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is missing or damaged. See: bitextile verify")

    def rows(self) -> pl.LazyFrame:
        """With their `split`."""
        return self.scan().with_columns(split=pl.lit(self.split, pl.String))


@dataclass(frozen=True)
class Version:
    folder: Path
    manifest: Manifest
    without: frozenset[str] = frozenset()
    """The ids of published pairs that are left out when it is read."""

    @property
    def name(self) -> str:
        return self.manifest.version

    @property
    def has_format_1_keys(self) -> bool:
        return self.manifest.format_version == 1 or self.manifest.carries_format_1_keys

    @property
    def languages(self) -> list[Language]:
        options = self.manifest.options
        traits = {code: Traits(**row) for code, row in options["language"].items()}
        return distinct(options["languages"], traits)

    def parts(self, *patterns: str) -> list[Part]:
        return [
            Part(self.folder / name, sha256, self.without)
            for name, sha256 in self.manifest.checksums.items()
            if any(fnmatchcase(name, pattern) for pattern in patterns)
        ]

    def pairs(self, *patterns: str) -> pl.LazyFrame:
        """The pairs in some files, each with its `split`."""
        none = PAIRS.to_frame().lazy().with_columns(split=pl.lit(None, pl.String))
        return pl.concat([none, *(part.rows() for part in self.parts(*patterns))])

    def intact(self, pattern: str = "*") -> Iterator[Part]:
        """The files that still have their checksums."""
        return filter(Part.is_intact, self.parts(pattern))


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
        sentence_splits.rechunk().write_parquet(self.folder / SENTENCE_SPLITS_FILE)
        files = sorted(self.folder.rglob("*.parquet"))
        return {file.relative_to(self.folder).as_posix(): file_digest(file) for file in files}

    def share(self, checksums: dict[str, str], earlier: list[Part]) -> None:
        """Make each file that an earlier version has a hard link to that one."""
        stored, link = {part.sha256: part.path for part in earlier}, self.folder / "link"
        for name, sha256 in checksums.items():
            if sha256 in stored:
                with suppress(OSError):  # A file system without links keeps the copy.
                    link.hardlink_to(stored[sha256])
                    link.replace(self.folder / name)

    def describe(self, manifest: Manifest, report: str) -> None:
        (self.folder / "manifest.json").write_text(manifest.model_dump_json(indent=2), "utf-8")
        (self.folder / "README.md").write_text(card(manifest), "utf-8")
        (self.folder / REPORT).write_text(report, "utf-8")

    def _write(self, stem: str, rows: pl.DataFrame) -> None:
        index = self._files[stem] = self._files.get(stem, -1) + 1
        rows.rechunk().write_parquet(self.folder / f"{stem}-{index:05}.parquet", mkdir=True)
