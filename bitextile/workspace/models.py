"""What the steps work with, in a workspace or on files: the options, a cache and the models."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bitextile.engine.cache import Cache
from bitextile.engine.scores import Scorer
from bitextile.engine.vectors import Vectors
from bitextile.models.encoder import LABSE, for_language, is_labse
from bitextile.tasks.rules import Rules
from bitextile.text.languages import Language
from bitextile.workspace.config import Config, Settings


@dataclass(frozen=True)
class Models:
    settings: Settings
    cache: Cache
    root: Path = Path()
    """The folder that the settings' paths are relative to."""

    _vectors: dict[str, Vectors] = field(default_factory=dict, init=False)

    def vectors(self, lang: Language) -> Vectors:
        """The vectors of the encoder that mines a language."""
        return self._of(for_language(self.model(self.settings.encoder), lang))

    def _of(self, model: str) -> Vectors:
        return self._vectors.setdefault(model, Vectors(self.cache, model))

    @cached_property
    def rules(self) -> Rules:
        named = self.settings.identify
        paths = {
            "model": self.model(named.model),
            "specialists": tuple(str(self.root / name) for name in named.specialists),
        }
        return Rules(self.settings.rules, named.model_copy(update=paths), self.root)

    @cached_property
    def scorer(self) -> Scorer:
        options, encoder = self.settings.scoring, self.model(self.settings.encoder)
        return Scorer(
            self._of(encoder if is_labse(encoder) else LABSE),
            {pair: self.root / name for pair, name in options.calibrations.items()},
            {way: self.model(name) for way, name in options.estimators.items()},
            single_pair=not isinstance(self.settings, Config),
        )

    def model(self, name: str) -> str:
        """A model's path if it has one, or else its hub name."""
        return str((self.root / name).resolve()) if (self.root / name).exists() else name
