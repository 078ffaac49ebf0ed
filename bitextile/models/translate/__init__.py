"""Translators: Hugging Face's models, among them our own, and external commands."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bitextile.models import hub
from bitextile.models.translate.decoding import Decoding, Hypothesis, Translator
from bitextile.progress import Advance, unseen
from bitextile.text.languages import LanguagePair

__all__ = ["Decoding", "Hypothesis", "Translator", "best", "load"]


def load(model: str | Sequence[str], langs: LanguagePair | None = None) -> Translator:
    """A model by its folder or hub name, or a command by its arguments."""
    if isinstance(model, str) and hub.kind(model) == hub.MASK_PREDICT:
        from bitextile.models.translate.mask_predict import Filler

        return Filler(Path(model), langs)
    if isinstance(model, str):
        from bitextile.models.translate.runtime import Runtime

        return Runtime(model, langs)
    from bitextile.models.translate.command import Command

    return Command(model)


def best(
    translator: Translator,
    texts: pl.Series,
    decoding: Decoding,
    advance: Advance = unseen,
) -> pl.Series:
    """Translate each text, and return the best hypothesis of each."""
    beams = translator.translate(texts.to_list(), decoding, advance)
    return pl.Series("text", [beam[0].text for beam in beams], pl.String)
