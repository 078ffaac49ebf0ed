"""Telling a header of ordinary words, such as Question and Antwort, from a first pair."""

import re
from collections.abc import Sequence
from functools import cache

from bitextile.formats.labels import LONGEST
from bitextile.text import package_data

PROSE = re.compile(rf"[.!?,。！？，།؟।]|.{{{LONGEST}}}")
"""Finds what a sentence has and a heading lacks: punctuation or length."""

_NUMBERED = re.compile(r"(.+?)[ _]?(\d| [ab])")


def is_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether two cells are headings which do not translate each other.

    One word that headings.toml lacks may be a right translation of the other, so it counts only
    above texts that are mostly sentences, where a glossary's entry would be out of place.
    """
    labels = [cell.strip(" \xa0\ufeff\"'#*:：།་").lower() for cell in cells]
    if len(labels) != 2 or any(map(PROSE.search, labels)):
        return False
    (first, first_number), (second, second_number) = map(_meanings, labels)
    if first and second:
        return first.isdisjoint(second) or first_number != second_number
    return bool(first or second) and mostly_prose(below)


def mostly_prose(texts: Sequence[str]) -> bool:
    return 2 * sum(bool(PROSE.search(text)) for text in texts) > len(texts)


def _meanings(label: str) -> tuple[set[str], str]:
    """What a heading can mean, and its number, as in Text 2."""
    word, number = match.groups() if (match := _NUMBERED.fullmatch(label)) else (label, "")
    return {meaning for meaning, words in _table().items() if word in words}, number


@cache
def _table() -> dict[str, list[str]]:
    rows = package_data.load(__package__, "headings.toml")
    return {meaning: words.split(", ") for meaning, words in rows.items()}
