"""The bullet of a list, which is left on one side of a pair when only that side was a list."""

import polars as pl

# U+F0A7 and U+F0B7 are the bullets of Word's symbol fonts.
_SHAPES = "•‣⁃◦▪▫●■◆►➢➤\uf0a7\uf0b7"
BULLET = rf"^[{_SHAPES}] ?"
# These marks have other uses, so a word must follow: "- 5" and "- x" may be negative.
_BEFORE_WORD = r"^(?:[-–*] |[·・] ?)([\p{L}--\p{Ll}]|\p{Ll}[\p{L}\p{M}'’])"
# Any mark of a list or of a speaker's turn, or an item's number.
_MARKED = rf"^\p{{Cf}}?(?:[{_SHAPES}\p{{Pd}}*·・○□◇▶※①-⑳]\D|[(（]?\w{{1,2}}(?:[)）、]|\. ))"
_SECOND_DASH = r"^[-–] .*\p{P} ?[-–—]"
_QUOTATION = "[\"“”„«»「『]|^['‘]"


def without_lone_bullet(sides: pl.DataFrame) -> pl.DataFrame:
    """The two sides of pairs, without a bullet that only one of them starts with."""
    src, tgt = sides
    return pl.DataFrame([_unbulleted(src, tgt), _unbulleted(tgt, src)])


def _unbulleted(texts: pl.Series, others: pl.Series) -> pl.Series:
    rows = texts.str.contains(f"{BULLET}|{_BEFORE_WORD}").arg_true()
    if rows.is_empty():
        return texts
    text, other = pl.lit(texts[rows]), pl.lit(others[rows])
    rest = text.str.slice(1).str.strip_chars_start()
    # A dash opens speech if the translation quotes it, or if another dash follows a clause.
    speech = text.str.contains(_SECOND_DASH) | other.str.contains(_QUOTATION)
    # A shape that the translation has too, as in "■ stops it", is what the text is about.
    named = other.str.contains(text.str.head(1), literal=True)
    meant = pl.when(text.str.contains("^[-–]")).then(speech).otherwise(named)
    stays = meant | other.str.contains(_MARKED) | rest.str.contains(f"{BULLET}|{_BEFORE_WORD}")
    return texts.clone().scatter(rows, pl.select(pl.when(stays).then(text).otherwise(rest))[:, 0])
