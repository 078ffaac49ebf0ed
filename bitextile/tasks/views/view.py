"""How a view is declared, and what it is given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from bitextile.tasks.noise.words import Words, seeds
from bitextile.text.languages import Language, LanguagePair


@dataclass(frozen=True)
class Setting:
    salt: tuple[int, int] = (0, 0)
    """The seed and the epoch."""
    progress: float = 0
    """How far training has come, from 0 to 1."""
    lexicons: Mapping[Language, pl.DataFrame] = field(default_factory=dict)
    """For each language, its `word`s with a `translation` each, into the language `lang` if known."""
    glossary: pl.DataFrame | None = None

    def words(self, rows: pl.DataFrame, side: str, lang: Language) -> Words:
        return Words.of(rows[side], lang, seeds(rows["id"], side, *self.salt))


OnTexts = Callable[[pl.DataFrame, Language, Setting], pl.DataFrame]
"""From `id` and `text`."""
OnPairs = Callable[[pl.DataFrame, LanguagePair, Setting], pl.DataFrame]
"""From `id`, `src` and `tgt`."""


class View(NamedTuple):
    on_texts: OnTexts | None
    on_pairs: OnPairs | None
    """Without it, each side of a pair is a text."""
    needs_lexicon: bool = False
    extra: Mapping[str, pl.DataType] = {}
    """Its columns beside `input` and `target`."""

    def applied(
        self, rows: pl.DataFrame, langs: tuple[Language, ...], setting: Setting
    ) -> Iterator[tuple[pl.DataFrame, LanguagePair]]:
        """Apply the view to pairs or to one language's `text`. Yield each result with its languages."""
        if len(langs) == 2 and self.on_pairs:
            yield self.on_pairs(rows, langs, setting), langs
        elif self.on_texts:
            for side, lang in zip(("src", "tgt") if langs[1:] else ("text",), langs, strict=True):
                yield self.on_texts(rows.select("id", text=side), lang, setting), (lang, lang)


def tag(lang: Language) -> str:
    """The token that tells a multilingual model which language to write."""
    return f"<2{lang}>"
