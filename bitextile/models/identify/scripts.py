"""Identifying a text's script, allowing for the Latin names that any language quotes."""

from functools import cache

import polars as pl

from bitextile.models.identify.tables import table
from bitextile.text import languages
from bitextile.text.languages import Language

LATIN = "Latn"
OTHER = "Zzzz"
_LETTER = r"[\p{L}\p{M}--\p{Inherited}--\p{Common}]"
# Names have capitals, and addresses have dots and slashes. Words in lower case are prose.
_PROSE_WORD = r"(?:^| )[\p{Latin}&&\p{Ll}]{2,}"
_CLAUSE = 4  # Words of prose. Fewer may be a term or a title.
_NAME_WEIGHT = 0.1
_QUOTATION = 9  # What a foreign word inside a sentence may weigh: three Han characters.


def main_script(texts: pl.Series) -> pl.Series:
    """The script that most of each text is in, or null if it has no letters."""
    text = pl.col("text")
    present = {
        script: letters
        for script, letters in _alphabets().items()
        if texts.str.contains(f"[{letters}&&{_LETTER}]").any()
    }
    weights = {script: _weight(text, letters) for script, letters in present.items()}
    weights[LATIN] = _prose(text) / 3 + _NAME_WEIGHT * _count(text, r"\p{Latin}")
    frame = texts.to_frame("text").select(**weights)
    most = pl.max_horizontal(pl.all())
    winners = (pl.when(pl.col(script) == most).then(pl.lit(script)) for script in weights)
    return frame.select(pl.when(most > 0).then(pl.coalesce(winners))).to_series()


def script_of(lang: Language) -> str:
    """The name that `main_script` gives to a language's script."""
    rows = languages.table()["script"]
    if lang.script not in rows:
        return OTHER
    return lang.script if lang.script in _alphabets() else rows[lang.script]["like"]


def without_latin(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\p{Latin}+", " ")


def foreign(texts: pl.Series, lang: Language) -> pl.Series:
    """Whether each text is in a script that the language is not written in."""
    # Searching costs far less than counting, and settles all but a few texts.
    suspect = texts.str.contains(rf"[\p{{L}}--[{lang.letters}\p{{Latin}}\p{{Common}}]]")
    if lang.script != LATIN:
        suspect |= ~texts.str.contains(f"[[{lang.letters}]&&{_LETTER}]")
        suspect |= texts.str.contains(f"(?:{_PROSE_WORD}.*){{{_CLAUSE}}}")
    text = pl.col("text")
    verdict = _is_foreign(text, lang)
    if mixed := table("scripts")["mixed"].get(script_of(lang)):
        bare = f"[{mixed['letters']}]"
        suspect |= ~texts.str.contains(bare)
        verdict |= ~text.str.contains(bare) & (_count(text, lang.letters) > mixed["borrowed"])
    rows = suspect.arg_true()
    if not len(rows):
        return suspect
    return suspect.scatter(rows, texts.gather(rows).to_frame("text").select(verdict).to_series())


def _is_foreign(text: pl.Expr, lang: Language) -> pl.Expr:
    """Other scripts count by their weight. Latin counts only as prose, since names prove nothing."""
    other = _weight(text, rf"\p{{L}}\p{{M}}--[{lang.letters}\p{{Latin}}]")
    if lang.script == LATIN:
        letters = _count(text, lang.letters)
        native = 2 * _prose(text) + 3 * _NAME_WEIGHT * letters
        return other > pl.when(letters > 0).then(native + _QUOTATION).otherwise(1)
    native = _weight(text, lang.letters)
    prose = text.str.count_matches(_PROSE_WORD)
    sentence = (
        (prose >= 2)
        | ((prose == 1) & text.str.contains(r" .*[.!?]$"))
        | (text.str.count_matches(r"\p{Latin} \p{Latin}") >= 4)
    )
    mostly_latin = (prose >= _CLAUSE) & (_prose(text) > 3 * native)
    return (
        pl.when(native > 0)
        .then((other > native + _QUOTATION) | mostly_latin)
        .otherwise((other > 1) | sentence)
    )


@cache
def _alphabets() -> dict[str, str]:
    """The letters of each script, with none in two scripts."""
    rows = languages.table()["script"] | table("scripts")["mixed"]
    named = {script: row["letters"] for script, row in rows.items() if "letters" in row}
    return named | {OTHER: rf"[\p{{L}}--[{''.join(named.values())}]]"}


def _count(text: pl.Expr, letters: str) -> pl.Expr:
    return text.str.replace_all(f"[^[{letters}]&&{_LETTER}]+", "").str.len_chars()


def _prose(text: pl.Expr) -> pl.Expr:
    return text.str.len_chars() - text.str.replace_all(_PROSE_WORD, "").str.len_chars()


def _weight(text: pl.Expr, letters: str) -> pl.Expr:
    heavy = (
        (row["weight"] - 1) * _count(text, row["letters"])
        for row in table("scripts")["heavy"]
        if _includes(letters, row["such_as"])
    )
    return sum(heavy, _count(text, letters))


@cache
def _includes(letters: str, letter: str) -> bool:
    return pl.Series([letter]).str.contains(f"[{letters}]").item()
