"""An export's options: its selection, format, preprocessing, mixture and training view."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bitextile.corpus.export.formats import FORMATS
from bitextile.corpus.export.selection import Selection
from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.texts import TEXT_VIEWS
from bitextile.workspace.config import validated


class ExportOptions(Selection):
    format: Literal[*FORMATS] | None = None  # type: ignore[valid-type]
    """By default the output's extension. A folder gets aligned text, or for a view JSON Lines."""
    text: tuple[Literal[*TEXT_VIEWS], ...] = ()  # type: ignore[valid-type]
    vocabulary: Literal["bpe", "unigram", "char", "byte-bpe", "wordpiece"] | None = None
    vocabulary_size: int | None = Field(None, gt=0)
    separate_vocabularies: bool = False
    temperature: float | None = Field(None, gt=0)
    warm_up: int = Field(0, ge=0)
    """The epochs over which the temperature rises from 1."""
    language_tags: bool = False
    view: Literal[*VIEWS] | None = None  # type: ignore[valid-type]
    lexicon: str | None = None
    glossary: str | None = None
    seed: int = 0
    epoch: int = Field(0, ge=0)
    epochs: int = Field(10, ge=1)
    """The length of the training, over which the view `reconstruct` grows harder."""

    @property
    def before_pieces(self) -> list[str]:
        """The text views that apply before subwords, and so before a vocabulary is learned."""
        return [name for name in self.text if name != "pieces"]

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        subwords = "pieces" in self.text or self.vocabulary_size or self.separate_vocabularies
        if subwords and not self.vocabulary:
            raise ValueError("name the kind of vocabulary, such as bpe")
        if self.warm_up and not self.temperature:
            raise ValueError("a warm-up needs a temperature")
        lexicon_views = [name for name, view in VIEWS.items() if view.needs_lexicon]
        if self.lexicon and self.view not in lexicon_views:
            raise ValueError(f"a lexicon is for the views {' and '.join(lexicon_views)}")
        if self.glossary and self.view != "constraints":
            raise ValueError("a glossary is for the view constraints")
        if not self.view:
            return self
        if self.format and not FORMATS[self.format].holds_views:
            *others, last = (name for name in FORMATS if FORMATS[name].holds_views)
            raise ValueError(f"a view's format is {', '.join(others)} or {last}")
        if set(self.text) - {"script", "fold", "truecase"}:
            raise ValueError(
                "a view needs whole words, so its text can only be script, fold or truecase"
            )
        if self.has_synthetic and self.view not in ("constraints", "mrasp"):
            raise ValueError("a view for pre-training would make a machine's text the target")
        if set(self.split) - {"train"} and self.view != "constraints":
            raise ValueError("a view for pre-training holds no dev or test pairs")
        return self


def parse_options(options: Mapping[str, Any]) -> ExportOptions:
    """Validate keywords. None means the default, and a single name or a Path is accepted too."""
    plural = {name for name, field in ExportOptions.model_fields.items() if field.default == ()}
    values = {k: str(v) if isinstance(v, Path) else v for k, v in options.items() if v is not None}
    values = {k: [v] if k in plural and isinstance(v, str) else v for k, v in values.items()}
    return validated(ExportOptions, values, "options")
