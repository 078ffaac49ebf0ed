"""What the steps work with, in a workspace or on files: the options, a cache and the models."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bitextile.pipeline.config import Settings
from bitextile.pipeline.vectors import Vectors
from bitextile.storage.cache import Cache
from bitextile.tasks.rules import Rules


@dataclass(frozen=True)
class Tools:
    settings: Settings
    cache: Cache
    root: Path = Path()
    """The folder that the settings' paths are relative to."""

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self.cache, self.model(self.settings.encoder))

    @cached_property
    def rules(self) -> Rules:
        named = self.settings.identify
        paths = {
            "model": self.model(named.model),
            "specialists": tuple(str(self.root / name) for name in named.specialists),
        }
        return Rules(self.settings.rules, named.model_copy(update=paths), self.root)

    def model(self, name: str) -> str:
        """A model's path if it has one, or else its hub name."""
        return str(self.root / name) if (self.root / name).exists() else name
