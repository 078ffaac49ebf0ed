"""Latin and Cyrillic letters that look the same, and so are typed for each other."""

import polars as pl

from bitextile.text.cleaning import only

MIXED = r"\p{Latin}.*\p{Cyrillic}|\p{Cyrillic}.*\p{Latin}"
# In lower case, though some are alike only as capitals.
_TWINS = dict(zip("abcehijkmopstxy", "авсеніјкморѕтху", strict=True))
# Latin letters that are typed where a keyboard or a font lacks the Cyrillic one.
_STAND_INS = dict(zip("vëïăĕçÿäöəɵ", "үёїӑӗҫӳӓӧәө", strict=True))
_ONLY_CYRILLIC = rf"(?i)[\p{{Cyrillic}}--[{''.join(_TWINS.values())}]]"


def is_cyrillic(texts: pl.Series) -> pl.Series:
    """Whether a text with letters of both scripts is meant as Cyrillic.

    It is if one letter has no Latin twin. Otherwise the letters that are seldom mistyped decide.
    """
    cyrillic = texts.str.count_matches("(?i)[вкмнт]")
    latin = texts.str.count_matches("(?i)[a-z--aceopvxy]")
    return texts.str.contains(_ONLY_CYRILLIC) | (cyrillic >= latin)


def in_one_script(texts: pl.Series) -> pl.Series:
    """Lower-case texts, with the look-alike letters of each mixed one in its main script.

    A text in one script stays, so "tom" is never "том".
    """

    def unmixed(texts: pl.Series) -> pl.Series:
        cyrillic = texts.str.replace_many(_TWINS | _STAND_INS)
        latin = texts.str.replace_many({twin: letter for letter, twin in _TWINS.items()})
        return cyrillic.zip_with(is_cyrillic(texts), latin)

    return only(texts, MIXED, unmixed)
