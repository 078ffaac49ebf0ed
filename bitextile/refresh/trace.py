"""What the last refresh left in the cache, for `explain`, `prune` and the next refresh."""

from typing import Any, Self

from pydantic import BaseModel

from bitextile.engine.cache import Cache
from bitextile.formats.atomic import write_text

Encoded = list[Any]
"""Shards, from `Cache.encode`."""

_FILE = "last-refresh.json"


class Mining(BaseModel):
    """What mining found in one direction."""

    langs: tuple[str, str]
    candidates: Encoded
    threshold: float
    searches: list[tuple[Encoded, Encoded]]
    """A block of each language, and their neighbours."""


class Trace(BaseModel):
    started: float
    ended: float
    """By the file system's clock."""
    fingerprint: str
    """Stands for all that it depended on."""
    files: str
    """Stands for the files that it left."""
    stores: list[str]
    """The names of the folders of vectors and scores that it used."""
    sentences: dict[str, Encoded]
    mining: list[Mining]

    @classmethod
    def read(cls, cache: Cache) -> Self | None:
        try:
            return cls.model_validate_json((cache.folder / _FILE).read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, cache: Cache) -> None:
        write_text(cache.folder / _FILE, self.model_dump_json())
