"""The words for currencies and units, from units.toml, and regexes that find them by a number."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypeVar

import polars as pl

from bitextile.text import package_data
from bitextile.text.languages import Language
from bitextile.text.numerals import ASCII_EDGE, pattern

Kind = Literal["currency", "unit"]
Readings = tuple[str, ...]
"""The currencies or units that a word can mean, the usual one first."""
Value = TypeVar("Value")

_LETTERS = "a-zß-ɏа-ӿ"  # Other scripts join particles to a word, or write no spaces.
_END = f"(?:[^{_LETTERS}0-9]|[23](?:[^0-9]|$)|$)"  # The digits are those of km2 and m3.
_GAP = r"[\s་-]?"


class Vocabulary:
    """The currencies, or the units, that a language's text may name."""

    def __init__(self, lang: Language, kind: Kind) -> None:
        row = table()[kind]
        local = row.get("language", {}).get(lang.tag, {})
        self._readings = {
            word: tuple(readings.split())
            for readings, words in (*row["words"].items(), *local.items())
            for word in _words(words, lang)
        }
        self._powers = {
            word: int(power)
            for power, words in table()["scales"].items()
            for word in _words(words, lang)
        }
        leading = _words(row["leading"], lang)
        before, after, scale = map(_any_of, (leading, self._readings, self._powers))
        link = f"{_GAP}(?:(?:{_any_of(_words(row['links'], lang))}){_GAP}){{0,2}}"
        figures, spelled = pattern(lang, edge=r"(?a:\b)"), _any_of(lang.number_words)

        self.parts = re.compile(
            rf"(?:(?P<before>{before}){_GAP})?(?P<number>\d+(?:[.,]\d+)?|{figures}|{spelled})"
            f"(?:{_GAP}(?P<scale>{scale}))?(?:{link}(?P<after>{after}))?{_END}"
        )
        """Divides a match of `quantity`. In 5千米, a unit comes before a magnitude."""
        before = f"(?:{_any_of(leading, edge=ASCII_EDGE)}){_GAP}"
        number = f"(?:{pattern(lang)}|{ASCII_EDGE}(?:{spelled}){ASCII_EDGE})(?:{_GAP}(?:{scale}))?"
        after = f"{link}(?:{after}){_END}"
        self.quantity = f"(?:{before})?{number}(?:{after})?"
        """Matches each number of a text in lower case, with any currency or unit."""
        self.sign = f"(?i){before}{number}|{number}{after}"
        """Matches only a number that has one."""

    def readings(self, written: str) -> Readings:
        return _look_up(written, self._readings)

    def power(self, scale: str | None) -> int:
        """The power of ten of a word such as Millionen."""
        return _look_up(scale, self._powers) if scale else 0


@cache
def vocabulary_of(lang: Language, kind: Kind) -> Vocabulary:
    return Vocabulary(lang, kind)


def table() -> dict[str, Any]:
    return package_data.load(__package__, "units.toml")


def _words(listed: str, lang: Language) -> list[str]:
    """Split a comma-separated list, and keep the words in the language's script or in ASCII."""
    words = pl.Series([word.strip() for word in listed.split(",")])
    return words.filter(~words.str.contains(rf"[\p{{L}}--[{lang.letters}a-zµ]]")).to_list()


def _any_of(words: Iterable[str], edge: str = "") -> str:
    """A regex for the longest word that fits. `edge` goes before those that start in a to z."""
    patterns = (
        (edge if "a" <= word[0] <= "z" else "")
        + re.sub(r"[.$]", r"\\\g<0>", word).replace("*", f"[{_LETTERS}]*")
        for word in sorted(words, key=len, reverse=True)
    )
    return "|".join(patterns) or r"\x00"


def _look_up(written: str, words: dict[str, Value]) -> Value:
    """A word's entry, or else that of its longest stem."""
    stems = (f"{written[:end]}*" for end in range(len(written), 0, -1))
    return next(words[word] for word in (written, *stems) if word in words)
