"""Writing the next version's files, and sharing those that the last one has."""

import secrets
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bitextile.schemas.manifest import Manifest
from bitextile.storage.card import card
from bitextile.storage.version import REPORT, Part
from bitextile.text.hashing import file_digest

_SENTENCES_IN_A_FILE = 200_000
_LEVEL = 6  # Of zstd. It saves 7% on the default, and higher ones next to nothing more.


class Draft:
    """A version that is being written. A file is first written, and then placed under a name."""

    def __init__(self, name: str, folder: Path, earlier: Sequence[Part]) -> None:
        self.name, self.folder = name, folder
        self._files = {part.sha256: part.path for part in earlier}
        self._checksums: dict[str, str] = {}
        self._counts = Counter[str]()
        self._unplaced = folder / "unplaced"

    @property
    def cache_key(self) -> None:
        """What a step writes does not depend on which draft it writes to."""

    def write(self, rows: pl.DataFrame) -> str:
        """Write a Parquet file, and return its SHA-256."""
        file = self._unplaced / secrets.token_hex(8)
        rows.rechunk().write_parquet(file, mkdir=True, compression_level=_LEVEL)
        self._files.setdefault(sha256 := file_digest(file), file)
        return sha256

    def has(self, sha256: str) -> bool:
        """Whether this file has been written, now or for the last version."""
        return sha256 in self._files

    def place(self, stem: str, sha256: str) -> None:
        """Make a file the next of STEM-00000.parquet, STEM-00001.parquet and so on."""
        self.link(f"{stem}-{self._counts[stem]:05}.parquet", sha256)
        self._counts[stem] += 1

    def add_sentence_splits(self, earlier: Sequence[Part], new: pl.DataFrame) -> None:
        """Carry the record of the sentences' splits forward. Only its last file is ever rewritten."""
        files = [part.sha256 for part in earlier]
        if len(new) and earlier:
            last = earlier[-1].scan()
            if last.select(pl.len()).collect().item() < _SENTENCES_IN_A_FILE:
                new, files = pl.concat([last.collect(), new]), files[:-1]
        if len(new) or not files:
            files.append(self.write(new.sort("key", "split")))
        for number, sha256 in enumerate(files):
            self.link(f"sentence-splits{f'_{number:05}' if number else ''}.parquet", sha256)

    def seal(self) -> dict[str, str]:
        """Return the SHA-256 of every file, by its name."""
        shutil.rmtree(self._unplaced, ignore_errors=True)
        return dict(sorted(self._checksums.items(), key=lambda item: Path(item[0])))

    def describe(self, manifest: Manifest, report: str) -> None:
        (self.folder / "manifest.json").write_text(manifest.model_dump_json(indent=2), "utf-8")
        (self.folder / "README.md").write_text(card(manifest), "utf-8")
        (self.folder / REPORT).write_text(report, "utf-8")

    def link(self, name: str, sha256: str) -> None:
        """Give a file a name in the version."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (self.folder / name).hardlink_to(self._files[sha256])
        except OSError:  # Some file systems have no links.
            shutil.copyfile(self._files[sha256], self.folder / name)
        self._checksums[name] = sha256
