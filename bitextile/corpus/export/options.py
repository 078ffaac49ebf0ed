"""What an export holds, beyond which pairs."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bitextile.corpus.export.selection import Selection
from bitextile.workspace.config import validated


class ExportOptions(Selection):
    format: Literal["text", "tsv", "jsonl", "parquet", "tmx", "translation"] | None = None
    """By default the output's extension. A folder gets aligned text, or for a view JSON Lines."""
    text: tuple[
        Literal["script", "fold", "truecase", "tokenize", "jamo", "hangul", "syllables", "pieces"],
        ...,
    ] = ()
    vocabulary: Literal["bpe", "unigram", "char", "byte-bpe", "wordpiece"] | None = None
    vocabulary_size: int | None = Field(None, gt=0)
    separate_vocabularies: bool = False
    temperature: float | None = Field(None, gt=0)
    warm_up: int = Field(0, ge=0)
    """The epochs over which the temperature rises from 1."""
    language_tags: bool = False
    view: Literal["mbart", "deltalm", "reconstruct", "mrasp", "cemat", "constraints"] | None = None
    lexicon: str | None = None
    glossary: str | None = None
    seed: int = 0
    epoch: int = Field(0, ge=0)
    epochs: int = Field(10, ge=1)
    """How many the training has, over which `reconstruct` grows harder."""

    @property
    def before_pieces(self) -> list[str]:
        """The text views that a vocabulary is learned after."""
        return [name for name in self.text if name != "pieces"]

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        subwords = "pieces" in self.text or self.vocabulary_size or self.separate_vocabularies
        mistakes = {
            "name the kind of vocabulary, such as bpe": subwords and not self.vocabulary,
            "a warm-up needs a temperature": self.warm_up and not self.temperature,
            "a lexicon is for the views mrasp and cemat": self.lexicon
            and self.view not in ("mrasp", "cemat"),
            "a glossary is for the view constraints": self.glossary and self.view != "constraints",
            "a view's format is text, tsv, jsonl or parquet": self.view
            and self.format in ("tmx", "translation"),
            "a view needs whole words, so its text can only be script, fold or truecase": self.view
            and set(self.text) - {"script", "fold", "truecase"},
            "a view for pre-training would make a machine's text the target": self.view
            not in (None, "constraints", "mrasp")
            and self.mixes,
            "a view for pre-training holds no dev or test pairs": self.view
            not in (None, "constraints")
            and set(self.split) - {"train"},
        }
        for message in (message for message, made in mistakes.items() if made):
            raise ValueError(message)
        return self


def parsed(options: dict[str, Any]) -> ExportOptions:
    """One value stands for a list of it, a path for its name, and None for the default."""
    several = {name for name, field in ExportOptions.model_fields.items() if field.default == ()}
    given = {k: str(v) if isinstance(v, Path) else v for k, v in options.items() if v is not None}
    listed = {k: [v] if k in several and isinstance(v, str) else v for k, v in given.items()}
    return validated(ExportOptions, listed, "options")
