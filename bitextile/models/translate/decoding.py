"""The interface of a translator: its decoding options and its results."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pydantic import Field

from bitextile.options import Options
from bitextile.progress import Advance, unseen

LONGEST = 400
"""The longest source in tokens. Every supported model has room for its translation."""


class Decoding(Options):
    beam: int = Field(4, ge=1, le=64)
    """The width of the search."""
    n_best: int = Field(1, ge=1, le=64)
    """How many translations are given. A flow uses the best."""
    sample: bool = False
    """Draw each token from the `top_k` likeliest, in place of a beam search."""
    top_k: int = Field(10, ge=0)
    """For sampling, or 0 for all tokens."""
    temperature: float = Field(1.0, gt=0)
    """Of sampling."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Of sampling and of noise."""
    token_scores: bool = False
    """Also give each token's log probability."""
    iterations: int = Field(4, ge=1, le=100)
    """How often a Mask-Predict model goes over a translation."""
    lengths: int = Field(3, ge=1, le=64)
    """How many lengths it tries."""


class Hypothesis(NamedTuple):
    text: str
    score: float | None = None
    """The mean log probability of its tokens. An external command gives none."""
    tokens: Sequence[str] = ()
    token_scores: Sequence[float] = ()
    """If asked for, the log probability of each token and then of the end."""


class Translator(Protocol):
    def translate(
        self, texts: Sequence[str], decoding: Decoding, advance: Advance = unseen
    ) -> list[list[Hypothesis]]:
        """Each text's hypotheses, best first. A text that is too long gets an empty one."""

    def fits(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text is short enough to be translated whole."""
