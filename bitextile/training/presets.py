"""The options of a translator's training, and the sizes that the amount of data chooses between."""

from typing import Literal, NamedTuple

from pydantic import Field

from bitextile.options import Options


class Preset(NamedTuple):
    pairs: float
    """It suits up to this many."""
    width: int
    encoder_layers: int
    decoder_layers: int
    heads: int
    hidden: int
    merges: int
    dropout: float
    batch_tokens: int
    check_steps: int
    """The most steps between two looks at the dev set."""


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
    dropout: float | None = Field(None, ge=0, lt=1)
    batch_tokens: int | None = Field(None, ge=1)
    """These three follow from the size."""
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    epochs: int = Field(200, ge=1)
    """The most. Training ends sooner when the dev loss stops falling."""
    patience: int = Field(3, ge=1)
    average: int = Field(5, ge=1)
    """How many of the last checkpoints are averaged."""
    seed: int = Field(0, ge=0)

    def preset(self, pairs: int) -> Preset:
        fitting = next(preset for preset in PRESETS.values() if pairs <= preset.pairs)
        own = self.model_dump(include={"merges", "dropout", "batch_tokens"}, exclude_none=True)
        return (PRESETS[self.size] if self.size else fitting)._replace(**own)
