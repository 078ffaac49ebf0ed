"""Uyghur typed with the letters of a Persian, Urdu or Arabic keyboard."""

import re

import polars as pl

from bitextile.text.cleaning import only

# A non-joiner gives ه the shape of ە, and what follows a hamza is a vowel.
_CERTAIN = {"ک": "ك", "ه\u200c+": "ە", "ئه": "ئە", "ئی": "ئى"}
_VOWELS = set("اەوۇۆۈېى")
# Each foreign letter stands for a vowel or for a consonant.
_READINGS = {"ه": ("ە", "ھ"), "ہ": ("ە", "ھ"), "ی": ("ى", "ي")}
_DOUBTFUL = f"[{''.join(_READINGS)}]"


def own_letters(texts: pl.Series) -> pl.Series:
    """Texts with Uyghur's own letter wherever a foreign one can stand for only one."""

    def respelled(texts: pl.Series) -> pl.Series:
        for typed, meant in _CERTAIN.items():
            texts = texts.str.replace_all(typed, meant)
        return texts

    return only(texts, "|".join(_CERTAIN), respelled)


def guessed_letters(texts: pl.Series) -> pl.Series:
    """Texts with the likelier reading of each ه and ی. It is good enough for a key, not to publish."""
    return only(texts, _DOUBTFUL, lambda rows: pl.Series(map(_guessed, rows)))


def _guessed(text: str) -> str:
    """No word starts with a vowel, and no two vowels meet. Elsewhere the vowel is the likelier."""
    letters = list(f" {text} ")
    for match in re.finditer(_DOUBTFUL, text):
        place = match.start() + 1
        before, after = letters[place - 1], letters[place + 1]
        vowel, consonant = _READINGS[match[0]]
        no_vowel_fits = not before.isalpha() or before in _VOWELS or after in _VOWELS
        letters[place] = consonant if no_vowel_fits else vowel
    return "".join(letters[1:-1])
