"""Finding, identifying and loading sentence encoders. Importing this does not import torch."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Protocol

from bitextile.models.encoding import Encoder
from bitextile.models.laser import names as laser
from bitextile.text.languages import Language

LABSE = "sentence-transformers/LaBSE"
LABSE_LAYER = 6  # Where its tokens align best. The upper layers serve the sentence vector.
_BACKENDS = ("laser.backend", "sentence_transformer", "own_pass")  # The first that claims a name.
_VERSION = 1  # Raise it when the same checkpoint and numeric path would give other vectors.


@dataclass(frozen=True)
class Identity:
    """Everything that decides an encoder's vectors."""

    revision: str
    numeric_path: str
    version: int = _VERSION


def for_language(name: str, lang: Language) -> str:
    """The name to identify and load for one language. Only LASER's differs by language."""
    return str(Path(name, laser.checkpoint_for(lang))) if laser.is_family(name) else name


class Backend(Protocol):
    """A module that runs one kind of encoder."""

    def claims(self, name: str) -> bool: ...

    def revision(self, name: str) -> str:
        """Identify the weights without torch, downloading them if need be."""

    def numeric_path(self, name: str) -> str: ...

    def load(self, name: str) -> Encoder: ...


@cache
def _backend(name: str) -> Backend:
    modules = (import_module(f"bitextile.models.{module}") for module in _BACKENDS)
    return next(module for module in modules if module.claims(name))


@cache
def revision(name: str) -> str:
    return _backend(name).revision(name)


@cache
def identity(name: str) -> Identity:
    """Identify an encoder without loading it."""
    return Identity(revision(name), _backend(name).numeric_path(name))


@cache
def load(name: str) -> Encoder:
    """The encoder with this name from `for_language`, on the fastest path, once for each process."""
    return _backend(name).load(name)


@cache
def is_labse(name: str) -> bool:
    """Whether a name is LaBSE's, or that of a folder with a true copy. A fine-tuned one is not."""
    if not Path(name).is_dir():
        return name.lower() == LABSE.lower()
    from bitextile.models import labse

    return labse.is_copy(Path(name))
