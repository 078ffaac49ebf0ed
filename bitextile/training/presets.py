"""A translator's training options, and the model sizes that suit each amount of data."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import Field

from bitextile.options import Options


class Preset(NamedTuple):
    pairs: float
    """The most training pairs for which this size is the default."""
    width: int
    encoder_layers: int
    decoder_layers: int
    heads: int
    hidden: int
    merges: int
    dropout: float
    batch_tokens: int
    check_steps: int
    """The most steps between two evaluations on the dev set."""
    rate: float = 1
    """A multiple of the usual learning rates."""


PRESETS = {
    "tiny": Preset(20_000, 128, 3, 2, 4, 256, 1_500, 0.15, 1_500, 100),
    "small": Preset(200_000, 192, 3, 3, 4, 512, 4_000, 0.15, 3_000, 200),
    "base": Preset(2_000_000, 512, 6, 6, 8, 1_024, 12_000, 0.2, 6_000, 1_000),
    "large": Preset(float("inf"), 512, 6, 6, 8, 2_048, 30_000, 0.1, 12_000, 2_000),
}


class TrainingOptions(Options):
    size: Literal["tiny", "small", "base", "large"] | None = None
    """By default it follows from the number of pairs."""
    merges: int | None = Field(None, ge=0)
    """The vocabulary's pieces beyond single characters. By default it follows from the size."""
    dropout: float | None = Field(None, ge=0, lt=1)
    """By default it follows from the size."""
    batch_tokens: int | None = Field(None, ge=1)
    """The target tokens in a batch. By default it follows from the size."""
    rate: float | None = Field(None, gt=0)
    """A share of the usual learning rates: 0.05 for `qe-reward`, and 0.2 from a language model."""
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    """The share of each label's probability that is spread over all tokens."""
    epochs: int = Field(200, ge=1)
    """The most. Training ends sooner when the dev loss stops falling."""
    steps: int | None = Field(None, ge=1)
    """The most batches."""
    patience: int = Field(3, ge=1)
    """How many looks at the dev set may pass without a gain."""
    average: int = Field(5, ge=1)
    """How many of the last checkpoints are averaged."""
    seed: int = Field(0, ge=0)
    """Of the first weights, the order of batches and all noise."""
    temperature: float = Field(5, gt=0)
    """Among several languages, each has a share in proportion to its size ** (1 / temperature)."""
    warm_up: int = Field(5, ge=0)
    """The epochs over which the temperature rises from 1."""
    samples: int = Field(4, ge=2, le=64)
    """For `qe-reward`, the beams of each source."""
    bleu_share: float = Field(0.5, ge=0, le=1)
    """BLEU's share of the reward. The rest is the estimator's."""
    reward_share: float = Field(0.9, gt=0, le=1)
    """The reward's share of the loss. The rest is cross-entropy's."""

    def preset(self, pairs: int, recipe: Mapping[str, Any] = {}) -> Preset:
        """The settings for this many pairs. `recipe` overrides them, and the user overrides both."""
        fitting = next(preset for preset in PRESETS.values() if pairs <= preset.pairs)
        explicit = self.model_dump(include=set(Preset._fields), exclude_none=True)
        return (PRESETS[self.size] if self.size else fitting)._replace(**{**recipe, **explicit})
