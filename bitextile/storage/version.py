"""Reading a published version's files."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import compress
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.schemas.frames import overlapped
from bitextile.schemas.manifest import Manifest
from bitextile.schemas.provenance import places_from_source
from bitextile.schemas.tables import PAIRS, SENTENCES
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, Traits, distinct

# Patterns for the files of each kind. The first * is a language pair's name, or a language's.
DATA, SYNTHETIC = "data/*/*", "synthetic/*/*"
REJECTED, REJECTED_SENTENCES = "rejected/*/pairs-*", "rejected/*/sentences-*"
REJECTED_SYNTHETIC = "rejected/*/synthetic-*"
SENTENCE_SPLITS_FILES = "sentence-splits*.parquet"
OF_ROWS = DATA, SYNTHETIC, REJECTED, REJECTED_SYNTHETIC, REJECTED_SENTENCES
REPORT = "report.html"


def aligner_file(pair: str) -> str:
    return f"aligner-{pair}.parquet"


@dataclass(frozen=True)
class Part:
    """One Parquet file of a version."""

    path: Path
    sha256: str
    without: frozenset[str] = frozenset()

    @property
    def cache_key(self) -> object:
        return self.sha256, self.split

    @property
    def name(self) -> str:
        """Its path in the version, if it holds rows."""
        return "/".join(self.path.parts[-3:])

    @property
    def split(self) -> str | None:
        """train, dev or test, or None if it holds rejected rows."""
        kind = self.path.parts[-3]
        return None if kind == "rejected" else self.path.name.partition("-")[0]

    def scan(self) -> pl.LazyFrame:
        """Its rows, with the columns of today's format."""
        rows = _migrated(self.stored())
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
        """Like `scan`, but raise if the file no longer has its checksum."""
        if not self.is_intact():
            raise self._damaged()
        return self.scan()

    def is_intact(self) -> bool:
        return self.path.is_file() and file_digest(self.path) == self.sha256

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is missing or damaged. See: bitextile verify")

    def rows(self) -> pl.LazyFrame:
        """Like `scan`, with a column `split`."""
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
    def cache_key(self) -> object:
        return self.manifest.checksums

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
        parts = self.parts(pattern)
        return compress(parts, overlapped(Part.is_intact, parts))


def _migrated(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Pairs or sentences of an earlier corpus format, with the columns of today's."""
    columns = rows.collect_schema()
    if "id" in columns and "repairs" not in columns:
        rows = rows.with_columns(document=None, position=None, repairs=[])
    if "id" in columns and "src_file" not in columns:
        return rows.with_columns(**places_from_source()).cast(PAIRS)
    if "text" in columns and "file" not in columns:
        places = places_from_source()
        return rows.with_columns(file=places["src_file"], line=places["src_line"]).cast(SENTENCES)
    return rows
