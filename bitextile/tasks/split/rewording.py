"""Whether a text holds a passage but for a changed word, or one more in each long stretch."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import polars as pl

from bitextile.text.keys import skeleton
from bitextile.text.languages import Language

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNIT = rf"[{UNSPACED}]|[^ ་༌{UNSPACED}]+"
# The most units that one word takes, by a language's `words`. The other scripts count in letters.
_UNITS_IN_WORD = {"spaces": 1, "characters": 4, "syllables": 3}
_LETTERS_IN_WORD = 10
_SEAM = "\U0010fffd"  # A character for private use, which a skeleton keeps.

Units = Sequence[str]


def units(text: pl.Expr) -> pl.Expr:
    """The skeletons of each text's words, or in a script without spaces of its smaller units."""
    return skeletons(text.str.extract_all(_UNIT))


def skeletons(pieces: pl.Expr) -> pl.Expr:
    """The skeleton of each piece in a list of them, without those that have none."""
    found = skeleton(pieces.list.join(_SEAM)).str.split(_SEAM)
    return found.list.filter(pl.element() != "")


def units_in_word(lang: Language) -> int:
    return _UNITS_IN_WORD.get(lang.words, 1 if lang.spaced else _LETTERS_IN_WORD)


def first_change(passage: Units, text: Units, changes: int, width: int) -> int | None:
    """Where a text first departs from a passage that it holds with so many `changes` at most.

    A change replaces, adds or drops a word of up to `width` units, and of no more than a quarter of
    the passage. None if it takes more.

    >>> first_change("we met in the old town".split(), "so we met in the new town".split(), 1, 1)
    4
    """
    width = min(width, max(len(passage) // 4, 1))

    def follow(here: int, there: int, left: int) -> int | None:
        while here < len(passage) and there < len(text) and passage[here] == text[there]:
            here, there = here + 1, there + 1
        if len(passage) - here <= (width if left else 0):
            return here
        for dropped, added in _skips(width) if left else ():
            a, b = here + dropped, there + added
            if b < len(text) and passage[a] == text[b] and follow(a, b, left - 1) is not None:
                return here
        return None

    for start, unit in enumerate(passage[: 1 + (width if changes else 0)]):
        for there in (there for there, other in enumerate(text) if other == unit):
            if (place := follow(start, there, changes - bool(start))) is not None:
                return 0 if start else place
    return None


@cache
def _skips(width: int) -> list[tuple[int, ...]]:
    return list(product(range(width + 1), repeat=2))[1:]
