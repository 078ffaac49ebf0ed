"""The interface of a sentence encoder, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bitextile.progress import Advance


@dataclass(frozen=True)
class Tokens:
    """One text's tokens, a row each."""

    states: NDArray[np.float16]
    spans: NDArray[np.int32]
    """Where each starts and ends in the text."""
    words: NDArray[np.int32]
    """The number of the word that each is a piece of, as the tokenizer divides words."""


class Encoded(NamedTuple):
    vectors: NDArray[np.float32]
    tokens: list[Tokens]


class Encoder(Protocol):
    depth: int
    """Its number of layers, or 0 if it gives no token states."""

    def encode(
        self,
        texts: Sequence[str],
        advance: Advance,
        *,
        layer: int | None = None,
        vectors: bool = True,
    ) -> Encoded:
        """Return a unit vector for each text, and with `layer` the token states after that layer.

        Results do not depend on the batch, apart from rounding in encoders that have no token
        states. With `vectors=False` the vectors are zero, and layers above `layer` are skipped.
        """
