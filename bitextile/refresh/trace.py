"""What the last refresh left in the cache, for `explain`, `prune` and the next refresh."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.formats.atomic import PARTIAL, write_text
from bitextile.text.hashing import digest

_FILE = "last-refresh.json"


class Mining(BaseModel):
    """One direction's entries, by their paths in the cache."""

    langs: tuple[str, str]
    mined: str
    threshold: float
    searches: list[tuple[str, str, str]]
    """A shard of each language, and their neighbours."""


class Trace(BaseModel):
    started: float
    """When it first used the cache, by the file system's clock."""
    fingerprint: str
    """Stands for all that it depended on."""
    stores: list[str]
    """The names of the folders of vectors and scores that it used."""
    sentences: dict[str, str]
    mining: list[Mining]

    @classmethod
    def read(cls, cache: Cache) -> Self | None:
        try:
            return cls.model_validate_json((cache.folder / _FILE).read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, cache: Cache) -> None:
        write_text(cache.folder / _FILE, self.model_dump_json())


def now(cache: Cache) -> float:
    cache.folder.mkdir(exist_ok=True)
    cache.folder.touch()
    return cache.folder.stat().st_mtime


def entry(shards: Shards) -> str:
    return json.dumps(Cache(Path()).encode(shards))


def condition(cache: Cache, version: Path, holdouts: Path) -> str:
    """Changes with any file of the cache or of a version, and with the record of the holdouts."""
    files = [*cache.folder.rglob("*.arrow"), *filter(Path.is_file, (*version.rglob("*"), holdouts))]
    found = ((file.parts[-3:], file.stat()) for file in sorted(files) if PARTIAL not in str(file))
    return digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in found])
