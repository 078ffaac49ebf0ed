"""CLD2, the general model that needs no download."""

from contextlib import suppress
from importlib.metadata import version

import polars as pl
import pycld2

from bitextile.errors import InputError
from bitextile.models.identify.tables import UNDETERMINED, answer_for

# CLD2 refuses control characters and noncharacters as invalid UTF-8.
_REFUSED = r"[\p{Cc}\p{Noncharacter_Code_Point}]"
_LEAST_WORDS = 3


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
        return [self._answer(text, bestEffort=True) for text in _accepted(texts)]

    def dispute(self, texts: pl.Series, tag: str) -> list[str]:
        code = self._codes.get(tag)
        return [
            tag if pycld2.detect(text, True)[2][0][1] == code else self._second_look(text, tag)
            for text in _accepted(texts)
        ]

    def _second_look(self, text: str, tag: str) -> str:
        """An answer that holds without the names, which pull CLD2 towards English, and under a hint."""
        words = text.split()
        prose = [word for n, word in enumerate(words) if n == 0 or not word.istitle()]
        if len(words) < _LEAST_WORDS:
            return UNDETERMINED
        plain = " ".join(prose)
        hint = {"hintLanguage": self._codes[tag]} if tag in self._codes else {}
        if tag in (self._answer(plain, bestEffort=True), self._answer(text, bestEffort=True)):
            return tag
        answer = self._answer(plain)
        if answer == UNDETERMINED and len(prose) >= _LEAST_WORDS:
            answer = self._answer(text)
        if len(prose) < 10 and tag in (self._answer(plain, **hint), self._answer(text, **hint)):
            return tag
        return answer

    def _answer(self, text: str, **options: object) -> str:
        reliable, _, ranking = pycld2.detect(text, True, **options)
        sure = reliable or "bestEffort" in options
        return self._tags.get(ranking[0][1], UNDETERMINED) if sure else UNDETERMINED


def _accepted(texts: pl.Series) -> list[str]:
    return texts.str.replace_all(_REFUSED, " ").to_list()
