"""CLD2, the general model that needs no download."""

import re
from contextlib import suppress
from importlib.metadata import version
from typing import NamedTuple

import polars as pl
import pycld2

from bitextile.errors import InputError
from bitextile.models.identify.tables import UNDETERMINED, answer_for, table

# CLD2 refuses control characters and noncharacters as invalid UTF-8.
_REFUSED = r"[\p{Cc}\p{Noncharacter_Code_Point}]"
# A figure and the word that it counts, which many languages share: 3,4 millions, 20 km, 5 %.
_AMOUNT = re.compile(r"(?<!\S)\S*\d\S*(?:\s+\S*\d\S*)*(?:\s+\S+)?")
_LEAST_WORDS = 3
_LONG = 10  # Words. A hint outweighs fewer only where they are ambiguous.
# CLD2's score per kilobyte is about 1,000 for most right answers, and half that for most wrong ones.
_WEAK, _STRONG = 500, 750


class _Reading(NamedTuple):
    tag: str
    score: float


class Cld2:
    def __init__(self) -> None:
        self.revision = f"cld2 {version('pycld2')}"
        self._tags: dict[str, str] = {}
        for name, code in pycld2.LANGUAGES:
            if name in pycld2.DETECTED_LANGUAGES:
                with suppress(InputError):  # Pig Latin, and scripts without a language.
                    self._tags[code] = answer_for(code)
        self._codes = {tag: code for code, tag in self._tags.items()}
        self.tags = frozenset(self._codes)

    def guess(self, texts: pl.Series) -> list[str]:
        return [self._read(text).tag for text in _accepted(texts)]

    def dispute(self, texts: pl.Series, tag: str) -> list[str]:
        return [self._dispute(text, tag) for text in _accepted(texts)]

    def _dispute(self, text: str, tag: str) -> str:
        words = text.split()
        if len(words) < _LEAST_WORDS:
            return UNDETERMINED
        whole = self._read(text)
        if whole.tag == tag:
            return tag
        # Names and amounts pull CLD2 towards English, so an answer has to hold without them.
        words = _AMOUNT.sub(" ", text).split()
        prose = words[:1] + [word for word in words[1:] if word.islower() or _is_uncased(word)]
        if len(prose) < _LEAST_WORDS:
            english = whole.tag in table("words")["ubiquitous"]
            if whole.score < _STRONG or (english and len(words) < _LONG):
                return UNDETERMINED
            plain, reading = text, whole
        else:
            reading = self._read(plain := " ".join(prose))
        if reading.tag == tag:
            return tag
        doubtful = len(prose) < _LONG or reading.score < _STRONG
        if tag not in self._codes:
            return UNDETERMINED if doubtful else reading.tag
        if doubtful and self._read(plain, hintLanguage=self._codes[tag]).tag == tag:
            return UNDETERMINED
        return reading.tag if reading.score >= _WEAK or reading.tag == whole.tag else UNDETERMINED

    def _read(self, text: str, **hints: str) -> _Reading:
        first, second, _ = pycld2.detect(text, isPlainText=True, bestEffort=True, **hints)[2]
        # "Unknown" can rank above the only language that was found.
        _, code, _, score = first if first[1] in self._tags else second
        return _Reading(self._tags.get(code, UNDETERMINED), score)


def _is_uncased(word: str) -> bool:
    return word[0].isalpha() and word.upper() == word.lower()


def _accepted(texts: pl.Series) -> list[str]:
    return texts.str.replace_all(_REFUSED, " ").to_list()
