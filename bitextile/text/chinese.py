"""Chinese text in the wrong script: Traditional under `zh`, or Simplified under `zh-Hant`."""

from functools import cache
from typing import NamedTuple

import opencc
import polars as pl

from bitextile.text import han
from bitextile.text.cleaning import only
from bitextile.text.languages import Language


class _Script(NamedTuple):
    charset: str
    """The legacy encoding that holds its usual characters."""
    standards: tuple[str, ...]
    """OpenCC's conversions to each of its standards."""
    conversion: tuple[str, ...]
    """The OpenCC conversions that rewrite a text in this script, in order."""


_SIMPLIFIED = _Script("gb2312", ("t2s",), ("tw2s", "hk2s"))
_TRADITIONAL = _Script("big5", ("s2tw", "s2hk"), ("s2tw",))
# Each tag's own script, and the other. Plain `yue` is absent: Cantonese is written in both.
_SCRIPTS = {
    "zh": (_SIMPLIFIED, _TRADITIONAL),
    "yue-Hans": (_SIMPLIFIED, _TRADITIONAL),
    "zh-Hant": (_TRADITIONAL, _SIMPLIFIED),
}
_KANA_OR_HANGUL = r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"


def in_other_script(texts: pl.Series, lang: Language) -> pl.Series:
    """Whether each text is clearly in the other Chinese script than its language's.

    Of its characters that only one script has, over two thirds must be the other's.
    """
    verdicts = pl.repeat(False, len(texts), eager=True)
    if lang.tag not in _SCRIPTS:
        return verdicts
    foreign, native = map(_foreign_to, _SCRIPTS[lang.tag])
    rows = texts.str.contains(foreign).arg_true()
    if rows.is_empty():
        return verdicts
    texts = texts.gather(rows)
    mostly = texts.str.count_matches(foreign) > 2 * texts.str.count_matches(native)
    return verdicts.scatter(rows, mostly & ~texts.str.contains(_KANA_OR_HANGUL))


def in_own_script(texts: pl.Series, lang: Language) -> pl.Series:
    """Texts with those that are in the other script converted. Their words stay the same."""

    def converted(text: str) -> str:
        for name in _SCRIPTS[lang.tag][0].conversion:
            # Taiwan's 么 is 幺, but in running text it is a stray Simplified 麼.
            text = _converter(name).convert(text.replace("么", "麼"))
        return text

    return only(texts, in_other_script(texts, lang), lambda rows: pl.Series(map(converted, rows)))


@cache
def _foreign_to(script: _Script) -> str:
    """A regex for the characters that no standard of a script writes."""
    changed = set.intersection(*(set(han.characters(name)) for name in script.standards))
    return f"[{''.join(sorted(c for c in changed if not c.encode(script.charset, 'ignore')))}]"


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)
