"""Published versions and the names that point at them. One appears whole, and never changes."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

import polars as pl
from filelock import FileLock

from bitextile.errors import InputError
from bitextile.formats.atomic import PARTIAL, atomically, remove, write_text
from bitextile.schemas.manifest import FORMAT_VERSION, Manifest
from bitextile.schemas.tables import SENTENCE_SPLITS
from bitextile.storage.draft import Draft
from bitextile.storage.version import SENTENCE_SPLITS_FILES, Part, Version
from bitextile.text.languages import Traits

_NAME = re.compile(r"v\d{4,}")
_NUMBER = re.compile(r"v?(\d+)")
_TAG = re.compile(r"\w[\w.-]{0,63}")
_LATEST, _PINNED = "LATEST", "PINNED"
_SOURCES = ".sources.json"


class Versions:
    """A workspace's corpus folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        """Oldest first."""
        names = (path.name for path in self.folder.glob("v*") if _NAME.fullmatch(path.name))
        return sorted(names, key=lambda name: int(name[1:]))

    def newest(self) -> Version | None:
        return self.open(names[-1]) if (names := self.names()) else None

    def readable(self) -> list[Version]:
        """Oldest first, without any whose manifest is damaged."""
        found = []
        for name in self.names():
            with suppress(InputError):
                found.append(self.open(name))
        return found

    def open(self, name: str | None = None) -> Version:
        """The version with this name, number or tag, by default the one that LATEST names."""
        folder = self.folder / self.resolve(name)
        try:
            stored = json.loads((folder / "manifest.json").read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{folder} has format version {stored['format_version']}, and this "
                    f"Bitextile reads up to {FORMAT_VERSION}. Upgrade Bitextile."
                )
            return Version(folder, _migrated(Manifest.model_validate(stored)))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{folder / 'manifest.json'} is missing or damaged.\n"
                "Restore it from a backup, or move that version's folder out of the corpus."
            ) from None

    def resolve(self, name: str | None = None) -> str:
        if not (names := self.names()):
            raise InputError("There are no versions yet. Publish one with: bitextile refresh")
        if name is None or name.upper() == _LATEST:
            name = self.latest() or names[-1]
        number = _NUMBER.fullmatch(name := self.tags().get(name, name))
        if not number or (found := f"v{int(number[1]):04}") not in names:
            raise InputError(f"There is no version or tag {name}. See: bitextile versions")
        return found

    def sentence_splits(self, wanted: pl.Expr | bool = True) -> pl.DataFrame:
        """The split of every sentence that has been published, by its key in the newest version."""
        if not (newest := self.newest()):
            return SENTENCE_SPLITS.to_frame()
        parts = newest.parts(SENTENCE_SPLITS_FILES)
        for part in filterfalse(Part.is_intact, parts):
            raise InputError(
                f"{part.path} is missing or damaged, so test sentences could reach training.\n"
                "Restore it from a backup, or move that version's folder out of the corpus."
            )
        return pl.concat(part.scan() for part in parts).filter(wanted).collect()

    @contextmanager
    def draft(self, earlier: Sequence[Part]) -> Iterator[Draft]:
        """Yield the next version, and publish it unless the block raises.

        It shares those of the `earlier` files that it has too.
        """
        names = self.names()
        name = f"v{int(names[-1][1:]) + 1 if names else 1:04}"
        with atomically(self.folder / name) as folder:
            folder.mkdir()
            yield Draft(name, folder, earlier)

    def sources(self) -> dict[str, str]:
        """Each input's SHA-256 at the last refresh, which may have published nothing."""
        if not (newest := self.newest()):
            return {}
        if (file := self.folder.with_name(_SOURCES)).exists():
            return json.loads(file.read_bytes())
        return {file.path: file.sha256 for file in newest.manifest.inputs}

    def note_sources(self, sources: dict[str, str]) -> None:
        write_text(self.folder.with_name(_SOURCES), json.dumps(sources))

    def delete(self, name: str) -> None:
        """It loses its name first, so that no reader finds half of it."""
        remove((self.folder / name).rename(self.folder / f"{PARTIAL}{name}"))

    def latest(self) -> str | None:
        return _named_in(self.folder / _LATEST)

    def pinned(self) -> str | None:
        """The version that LATEST was rolled back to, and stays at."""
        return _named_in(self.folder / _PINNED)

    def settle(self) -> None:
        """Point LATEST at the pinned version, or else at the newest."""
        with self.naming():
            name = self.pinned() or next(reversed(self.names()), None)
            if name and name != self.latest():
                write_text(self.folder / _LATEST, f"{name}\n")

    def pin(self, name: str) -> str:
        with self.naming():
            write_text(self.folder / _PINNED, f"{self.open(name).name}\n")
            self.settle()
        return self.resolve()

    def release(self) -> str:
        with self.naming():
            remove(self.folder / _PINNED)
            self.settle()
        return self.resolve()

    def tags(self) -> dict[str, str]:
        files = (f for f in sorted(self.folder.glob("tags/*")) if _TAG.fullmatch(f.name))
        return {file.name: _named_in(file) or "" for file in files}

    def tag(self, name: str | None, tag: str) -> str:
        if not _TAG.fullmatch(tag) or _NUMBER.fullmatch(tag) or tag.upper() == _LATEST:
            raise InputError(
                f"{tag!r} cannot be a tag. Use letters, digits, . and -, and no version's name."
            )
        with self.naming():
            name = self.resolve(name)
            if (taken := self.tags().get(tag, name)) != name:
                raise InputError(f"{tag} is a tag of {taken}. Free it with: bitextile untag {tag}")
            write_text(self.folder / "tags" / tag, f"{name}\n")
        return name

    def untag(self, tag: str) -> None:
        if tag not in self.tags():
            raise InputError(f"There is no tag {tag}. See: bitextile versions")
        remove(self.folder / "tags" / tag)

    def naming(self) -> FileLock:
        """Held while a name moves, which may happen during a run."""
        return FileLock(self.folder.parent / ".names.lock", is_singleton=True)


def _migrated(manifest: Manifest) -> Manifest:
    """Release 0.1.0 recorded every trait of a language that the user had changed one of."""
    if manifest.bitextile == "0.1.0":
        defaults = Traits().model_dump(mode="json")
        for code, row in manifest.options["language"].items():
            manifest.options["language"][code] = {k: v for k, v in row.items() if v != defaults[k]}
    return manifest


def _named_in(file: Path) -> str | None:
    return file.read_text("utf-8-sig").strip() if file.exists() else None
