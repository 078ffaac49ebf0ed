"""Noise for back-translation, after Edunov et al. (2018). A text's noise follows from it and a seed."""

import random
from collections.abc import Callable

import polars as pl

from bitextile.text.languages import Language
from bitextile.text.words import stretches

MASK = "<mask>"

_SHORT = 10  # A sentence of this many tokens or fewer gets no noise.
_MOST, _REACH = 3, 3
_MARKS = ",.!?;:，。！？；：、،؛؟།᠂᠃"

Change = Callable[[list[str], random.Random], None]


def _some(tokens: list[str], draw: random.Random) -> list[int]:
    return sorted(draw.sample(range(len(tokens)), draw.randint(1, _MOST)), reverse=True)


def _replace(tokens: list[str], at: int, word: str) -> None:
    """The space after a token stays where it is."""
    tokens[at] = word + tokens[at][len(tokens[at].rstrip()) :]


def delete(tokens: list[str], draw: random.Random) -> None:
    for at in _some(tokens, draw):
        if (gone := tokens.pop(at)).endswith(" ") and at and not tokens[at - 1].endswith(" "):
            tokens[at - 1] += gone[-1]


def mask(tokens: list[str], draw: random.Random) -> None:
    for at in _some(tokens, draw):
        _replace(tokens, at, MASK)


def swap(tokens: list[str], draw: random.Random) -> None:
    a = draw.randrange(len(tokens) - 1)
    b = draw.randint(a + 1, min(a + _REACH, len(tokens) - 1))
    first, second = tokens[a].rstrip(), tokens[b].rstrip()
    _replace(tokens, a, second)
    _replace(tokens, b, first)


def punctuate(tokens: list[str], draw: random.Random) -> None:
    """Drop one of the sentence's marks, or repeat it after another token."""
    if marks := [at for at, token in enumerate(tokens) if token.rstrip() in _MARKS]:
        at, elsewhere = draw.choice(marks), draw.randrange(len(tokens))
        if draw.random() < 0.5:
            _replace(tokens, at, "")
        else:
            _replace(tokens, elsewhere, tokens[elsewhere].rstrip() + tokens[at].rstrip())


CHANGES: tuple[Change, ...] = (delete, mask, swap, punctuate)


def noised(texts: pl.Series, lang: Language, seed: int, probability: float = 0.1) -> pl.Series:
    """Texts with each kind of change made with this probability."""

    def one(text: str, tokens: list[str]) -> str:
        draw = random.Random(f"{seed} {text}")
        for change in CHANGES if len(tokens) > _SHORT else ():
            if draw.random() < probability:
                change(tokens, draw)
        return "".join(tokens).strip()

    return pl.Series(texts.name, map(one, texts, stretches(texts, lang).to_list()), pl.String)
