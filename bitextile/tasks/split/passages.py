"""The passages of a held-out text: the stretches of it that give it away."""

from enum import IntEnum

import polars as pl

from bitextile.tasks.split.letters import letters
from bitextile.tasks.split.members import BETWEEN_MARKS
from bitextile.tasks.split.rewording import units_in_word
from bitextile.text.keys import key
from bitextile.text.languages import Language
from bitextile.text.sentences import sentences

# Lengths are in letters of English, without spaces and marks.
SHORT = 16
"""Below this, as in "Thank you.", a passage inside a longer text is there by chance."""
LONG = 32
"""From here on a passage is told by its letters alone, even in the middle of a clause."""

_QUOTES = '"“”„«»「」『』'
_QUOTATION = rf'["“„«「『][^{_QUOTES}]+["”“»」』]|‘[^‘]+’\B'
_BETWEEN_QUOTES = rf"(?:[^{_QUOTES}‘’']|\b['’]\b)+"
# A list's number or letter, a label in brackets, or a dateline.
LEAD_IN = (
    r"^(?:\W*(?:[\p{N}.]+|[a-zA-Z가나다라마]|[ivx]+|[一二三四五六七八九十]+)[.)）、．:：༽།]"
    r"|\p{No}|\d+ |(?:[^.!?。]|\. ?\d){1,50}?(?: [-–—=] |[)）\]】:：—–]|/\.|[电電讯訊][ ，]))+ ?"
)


class Kind(IntEnum):
    """What a passage is of its text. Each is found in all the ways that those before it are."""

    FRAGMENT = 0
    """What stands between two marks. Only a text that is the same as it gives it away."""
    SENTENCE = 1
    """A sentence or a long quotation. So does a text that holds it, or nearly does."""
    WHOLE = 2
    """Even if many texts hold it."""


def passages(texts: pl.Series, lang: Language) -> pl.DataFrame:
    """The `text`, `kind`, `key`, `letters` and `length` of each passage of some texts.

    `held` is the number of its text, and `width` the most units that one of its words takes.
    """
    text, length = pl.col("text"), pl.col("length")
    held = texts.to_frame("text").with_row_index("held")
    quotations = held.with_columns(text.str.extract_all(_QUOTATION)).explode("text").drop_nulls()

    def cut(rows: pl.DataFrame, pieces: pl.Expr, kind: Kind, shortest: int) -> pl.DataFrame:
        rows = rows.select("held", pieces, kind=pl.lit(kind.value, pl.UInt8)).explode("text")
        rows = rows.drop_nulls().with_columns(key=key(text), letters=letters(text))
        return rows.with_columns(length=pl.col("letters").bin.size()).filter(length >= shortest)

    after_lead_in = pl.concat_list(text.str.replace(LEAD_IN, ""))
    found = [
        cut(held, pl.concat_list(text), Kind.WHOLE, 1),
        cut(held, sentences(text, lang), Kind.SENTENCE, 1),
        cut(quotations, pl.concat_list(text), Kind.SENTENCE, LONG),
        cut(quotations, sentences(text.str.slice(1), lang), Kind.SENTENCE, LONG),
        cut(held, after_lead_in, Kind.SENTENCE, 2 * LONG),
        cut(held, after_lead_in, Kind.FRAGMENT, SHORT),
        cut(held, text.str.extract_all(BETWEEN_MARKS), Kind.FRAGMENT, SHORT),
        cut(held, text.str.extract_all(_BETWEEN_QUOTES), Kind.FRAGMENT, SHORT),
    ]
    distinct = pl.concat(found).unique(["held", "key"], keep="first", maintain_order=True)
    return distinct.with_columns(width=units_in_word(lang))
