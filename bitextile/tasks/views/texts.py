"""Text views: changes of spelling for a trainer, each with its reverse for a translator's output."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from bitextile.tasks.subwords import Vocabulary
from bitextile.text import chinese, folding, truecasing, words
from bitextile.text.languages import Language

_SPACE = "␣"  # Marks a space among smaller units. SentencePiece would take ▁ for its own.
_CLAUSES_SPACED = ("pythainlp", "icu")  # Their languages write spaces, though not between words.


@dataclass(frozen=True)
class Learned:
    """What some of the views learn from training rows, by language code."""

    lowered: Mapping[str, pl.Series] = field(default_factory=dict)
    vocabularies: Mapping[str, Vocabulary] = field(default_factory=dict)


Change = Callable[[pl.Series, Language, Learned], pl.Series]


class TextView(NamedTuple):
    apply: Change
    reverse: Change
    scripts: tuple[str, ...] = ()
    """It leaves other scripts as they are. Without any, it is for all."""


def _units(name: str | None, *scripts: str) -> TextView:
    def apply(texts: pl.Series, lang: Language, learned: Learned) -> pl.Series:
        if name is None and lang.words in _CLAUSES_SPACED:
            texts = texts.str.replace_all(" ", f" {words.SPACE} ")
        units = words.unit(lang, name).split(texts, lang).list.join(" ")
        return units.str.replace_all(words.SPACE, _SPACE)

    def reverse(texts: pl.Series, lang: Language, learned: Learned) -> pl.Series:
        unit = "syllables" if name is None and lang.words in _CLAUSES_SPACED else name
        return words.unit(lang, unit).join(texts.str.replace_all(_SPACE, words.SPACE), lang)

    return TextView(apply, reverse, scripts)


# In the order in which they apply, however they are named.
TEXT_VIEWS = {
    "script": TextView(
        lambda texts, lang, _: chinese.in_own_script(texts, lang),
        lambda texts, lang, _: texts,
        ("Hans", "Hant"),
    ),
    "fold": TextView(
        lambda texts, lang, _: folding.fold(texts),
        lambda texts, lang, _: folding.unfold(texts, lang) if lang.wide_marks else texts,
    ),
    "truecase": TextView(
        lambda texts, lang, learned: truecasing.truecase(texts, learned.lowered[lang.code], lang),
        lambda texts, lang, _: truecasing.recase(texts, lang),
        ("Latn", "Cyrl", "Grek", "Armn"),
    ),
    "tokenize": _units(None),
    "jamo": _units("jamo", "Kore"),
    "hangul": _units("hangul", "Kore"),
    "syllables": _units("syllables", "Tibt"),
    "pieces": TextView(
        lambda texts, lang, learned: learned.vocabularies[lang.code].pieces(texts).list.join(" "),
        lambda texts, lang, learned: learned.vocabularies[lang.code].text(texts.str.split(" ")),
    ),
}


def changed(
    texts: pl.Series,
    lang: Language,
    names: Sequence[str],
    learned: Learned,
    *,
    reverse: bool = False,
) -> pl.Series:
    """Apply the named views that suit the language's script, or with `reverse` undo them."""
    views = {
        name: view
        for name, view in TEXT_VIEWS.items()
        if name in names and (not view.scripts or lang.script in view.scripts)
    }
    # A text is divided once, into its finest units.
    if views.keys() & {"jamo", "hangul", "syllables"}:
        views.pop("tokenize", None)
    if "jamo" in views:
        views.pop("hangul", None)
    for view in reversed(views.values()) if reverse else views.values():
        texts = (view.reverse if reverse else view.apply)(texts, lang, learned)
    return texts
