"""Sentence encoders. Importing this does not import torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bitextile.models.hub import locate
from bitextile.progress import Advance

LABSE = "sentence-transformers/LaBSE"
_VERSION = 1  # Raise it when the same checkpoint and numeric path would give other vectors.


class Encoder(Protocol):
    def encode(self, texts: Sequence[str], advance: Advance) -> NDArray[np.float32]:
        """A unit vector for each text, which does not depend on the other texts."""


@dataclass(frozen=True)
class Identity:
    """Everything that decides an encoder's vectors."""

    revision: str
    numeric_path: str
    version: int = _VERSION


@cache
def identity(name: str) -> Identity:
    """Identify an encoder without loading it."""
    from bitextile.models.linear import fastest_path

    return Identity(locate(name).revision, fastest_path().name)


@cache
def load(name: str) -> Encoder:
    """The encoder with this hub name or folder, on the fastest path, once for each process."""
    from bitextile.models.linear import fastest_path
    from bitextile.models.transformer import TransformerEncoder

    return TransformerEncoder(locate(name).folder, fastest_path())
