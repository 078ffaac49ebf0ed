"""The rules, encoders and scorers that some settings name, for a workspace or a command on files."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bitextile.engine.cache import Cache
from bitextile.engine.scores import NamedEstimator, Scorer
from bitextile.engine.vectors import Vectors
from bitextile.errors import InputError
from bitextile.models import estimator
from bitextile.models.encoder import LABSE, for_language, is_labse
from bitextile.tasks.rules import Rules
from bitextile.text.languages import Language, LanguagePair, for_direction, pair_name
from bitextile.workspace.calibrations import Calibrations
from bitextile.workspace.config import Config, Settings


@dataclass(frozen=True)
class Models:
    settings: Settings
    cache: Cache
    """Where the models keep what they have computed."""
    root: Path = Path()
    """The folder that the settings' paths are relative to."""

    _vectors: dict[str, Vectors] = field(default_factory=dict, init=False)

    @cached_property
    def rules(self) -> Rules:
        identify = self.settings.identify
        paths = {
            "model": self.model(identify.model),
            "specialists": tuple(str(self.root / name) for name in identify.specialists),
        }
        return Rules(self.settings.rules, identify.model_copy(update=paths), self.root)

    def vectors(self, lang: Language) -> Vectors:
        """The vectors of the encoder that mines a language."""
        return self._vectors_of(for_language(self.model(self.settings.encoder), lang))

    @cached_property
    def labse(self) -> Vectors:
        """The vectors that scores are computed from, whichever encoder mines."""
        encoder = self.model(self.settings.encoder)
        return self._vectors_of(encoder if is_labse(encoder) else LABSE)

    def scorer(self, langs: LanguagePair) -> Scorer:
        return Scorer(langs, self.labse, self.calibrations.of(langs), self._estimator(langs))

    @cached_property
    def calibrations(self) -> Calibrations:
        files = {pair: self.root / f for pair, f in self.settings.scoring.calibrations.items()}
        return Calibrations(files, single_pair=not isinstance(self.settings, Config))

    @cached_property
    def estimators(self) -> dict[str, str]:
        """By direction. One for all directions is under the empty name."""
        return {key: self.model(name) for key, name in self.settings.scoring.estimators.items()}

    def model(self, name: str) -> str:
        """A model's path if it has one, or else its hub name."""
        return str((self.root / name).resolve()) if (self.root / name).exists() else name

    def _vectors_of(self, model: str) -> Vectors:
        return self._vectors.setdefault(model, Vectors(self.cache, model))

    def _estimator(self, langs: LanguagePair) -> NamedEstimator | None:
        forward = for_direction(self.estimators, langs) or self.estimators.get("")
        if not (model := forward or for_direction(self.estimators, langs[::-1])):
            return None
        known, tags = estimator.languages(model), (langs[0].tag, langs[1].tag)
        if known and set(known) != set(tags):
            raise InputError(
                f"{model} rates only {'-'.join(known)}, and not {pair_name(langs)}. Under [scoring], "
                f'name it for that alone: estimator = {{ {"-".join(known)} = "FOLDER" }}'
            )
        return NamedEstimator(model, turned=known != tags if known else not forward)
