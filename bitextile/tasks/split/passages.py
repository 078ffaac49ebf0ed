"""The passages of a held-out text: the stretches of it that give it away."""

from enum import IntEnum

import polars as pl

from bitextile.tasks.split.letters import with_letters
from bitextile.tasks.split.members import BETWEEN_MARKS
from bitextile.tasks.split.rewording import units_in_word
from bitextile.text.languages import Language
from bitextile.text.sentences import sentences

# Lengths are in letters of English, without spaces and marks.
SHORT = 16
"""Below this, as with "Thank you.", a part of a line says little by itself."""
LONG = 32
"""From here on a quotation is no name or term, and a line is no stock phrase."""

_QUOTES = '"“”„«»「」『』'
_QUOTATION = rf'["“„«「『][^{_QUOTES}]+["”“»」』]|‘[^‘]+’\B'
_BETWEEN_QUOTES = rf"(?:[^{_QUOTES}‘’']|\b['’]\b)+"
# A list's number or letter, a label in brackets, or a dateline.
LEAD_IN = (
    r"^(?:\W*(?:[\p{N}.]+|[a-zA-Z가나다라마]|[ivx]+|[一二三四五六七八九十]+)[.)）、．:：༽།]"
    r"|\p{No}|\d+ |(?:[^.!?。]|\. ?\d){1,50}?(?: [-–—=] |[)）\]】:：—–]|/\.|[电電讯訊][ ，]))+ ?"
)


class Kind(IntEnum):
    """Which part of a held-out text a passage is. A later kind is matched more generously."""

    FRAGMENT = 0
    """The words between two punctuation marks. Only a text that equals it matches."""
    SENTENCE = 1
    """A sentence or a long quotation. A text that contains it, or nearly does, matches too."""
    WHOLE = 2
    """The whole text. If it is long, it matches even where many texts contain it."""


def passages(texts: pl.Series, lang: Language) -> pl.DataFrame:
    """The `text`, `kind`, `key`, `letters` and `length` of each passage of some texts.

    `held` is the number of its text, and `width` the most units that one of its words takes.
    """
    text, held = pl.col("text"), texts.to_frame("text").with_row_index("held").lazy()
    quotations = held.with_columns(text.str.extract_all(_QUOTATION)).explode("text").drop_nulls()
    after_lead_in = pl.concat_list(text.str.replace(LEAD_IN, ""))
    # What is cut, into which pieces, of which kind, and the shortest that counts.
    cuts = [
        (held, pl.concat_list(text), Kind.WHOLE, 1),
        (held, sentences(text, lang), Kind.SENTENCE, 1),
        (held, after_lead_in, Kind.SENTENCE, 3 * SHORT),
        (quotations, pl.concat_list(text), Kind.SENTENCE, LONG),
        (quotations, sentences(text.str.slice(1), lang), Kind.SENTENCE, LONG),
        (held, after_lead_in, Kind.FRAGMENT, 1),
        (quotations, pl.concat_list(text), Kind.FRAGMENT, 1),
        (held, text.str.extract_all(BETWEEN_MARKS), Kind.FRAGMENT, SHORT),
        (held, text.str.extract_all(_BETWEEN_QUOTES), Kind.FRAGMENT, SHORT),
    ]
    pieces = pl.concat(
        rows.select("held", pieces, kind=kind.value, shortest=shortest).explode("text")
        for rows, pieces, kind, shortest in cuts
    )
    found = with_letters(pieces.drop_nulls().collect()).filter(
        pl.col("length") >= pl.col("shortest")
    )
    distinct = found.sort("kind", "text").unique(["held", "key"], keep="last")
    return distinct.drop("shortest").with_columns(width=units_in_word(lang))
