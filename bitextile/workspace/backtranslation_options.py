"""The options of the `backtranslate` flow."""

from typing import Literal, Self

from pydantic import Field, model_validator

from bitextile.models.translate import Decoding
from bitextile.options import Options
from bitextile.training.presets import TrainingOptions


class BacktranslationOptions(Options):
    pairs: tuple[str, ...] = ()
    """Language pairs such as zh-bo. By default all that have pairs and text."""
    max_rounds: int = Field(4, ge=1)
    """After the baseline. The loop ends sooner when chrF stops rising."""
    text: Literal["monolingual", "pairs"] = "monolingual"
    """What is translated: text that is in no pair, or the sides of the training pairs."""
    max_ratio: float = Field(10, gt=0)
    """The most sentences of one language to translate, for each real pair."""
    decoding: Decoding = Decoding()
    noise: Literal["none", "output", "input"] = "none"
    """Whether noise goes on the machine's output or its input. The target is never touched."""
    min_round_trip: float | None = Field(None, ge=0, le=100)
    """The chrF that a sentence must keep when its translation is translated back."""
    translators: dict[str, str | tuple[str, ...]] = {}
    """For a direction, a model or a command's arguments to translate the first round with."""
    parents: dict[str, str] = {}
    """For a direction, a model that its baseline starts from."""
    word_vectors: bool = False
    """Start the baselines from vectors of the text."""
    pretrain: (
        Literal["mbart", "deltalm", "reconstruct", "mrasp", "cemat", "multilingual"] | None
    ) = None
    """Start the baselines from one model of all the language pairs, trained in this way."""
    backtranslator: Literal["mask-predict", "qe-reward"] | None = None
    """Train a copy of each model further by this objective, and back-translate with that."""
    training: TrainingOptions = TrainingOptions()

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.pretrain and self.word_vectors:
            raise ValueError("a pre-trained model brings its own embeddings, so drop word_vectors")
        if self.backtranslator == "mask-predict" and self.decoding.sample:
            raise ValueError("a Mask-Predict model cannot sample")
        return self
