"""The noise of back-translation, after Edunov et al. (2018)."""

import numpy as np
import polars as pl

from bitextile.tasks.noise.words import MASK, Counts, Flags, Words, seeds, uniform
from bitextile.text.languages import Language

_SHORT = 10  # A sentence of this many words or fewer gets no noise.
_MOST, _REACH = 3, 3
_MARK = "[,.!?;:，。！？；：、،؛؟།᠂᠃]$"


def _up_to(most: int, text: Words, chosen: Flags, purpose: str) -> Counts:
    return np.where(chosen, 1 + most * uniform(text.seeds, purpose), 0).astype(np.int64)


def delete(text: Words, chosen: Flags) -> Words:
    return text.only(~text.some(_up_to(_MOST, text, chosen, "deleted"), "delete"))


def mask(text: Words, chosen: Flags) -> Words:
    return text.replaced(text.some(_up_to(_MOST, text, chosen, "masked"), "mask"), MASK)


def swap(text: Words, chosen: Flags) -> Words:
    reach = _up_to(_REACH, text, chosen, "reach")
    offsets = uniform(text.seeds, "swap") * (text.lengths - reach)
    a = (text.starts + offsets).astype(np.int64)[chosen]
    b = a + reach[chosen]
    return text.replaced(text.flags(a), text.words.gather(b)).replaced(
        text.flags(b), text.words.gather(a)
    )


def punctuate(text: Words, chosen: Flags) -> Words:
    """Drop one of the sentence's marks, or double it."""
    where = text.some(chosen.astype(np.int64), "mark", text.words.str.contains(_MARK).to_numpy())
    word, doubled = pl.lit(text.words.filter(where)), pl.Series(text.chance("double")[where] < 0.5)
    new = pl.when(doubled).then(word + word.str.tail(1)).otherwise(word.str.head(-1))
    changed = text.replaced(where, pl.select(new).to_series())
    return changed.only(~(where & (changed.words == "").to_numpy()))


def noised(texts: pl.Series, lang: Language, seed: int, probability: float = 0.1) -> pl.Series:
    """Delete, mask, swap and repunctuate words, each in a long text with this probability."""
    text = Words.of(texts, lang, seeds(texts, seed))
    long = text.lengths > _SHORT
    for change in (delete, mask, swap, punctuate):
        text = change(
            text, long & (uniform(text.seeds, f"whether to {change.__name__}") < probability)
        )
    return text.joined().alias(texts.name)
