"""Splitting clean text into sentences. In doubt it does not split, since a fragment is worse.

Cleaned text holds no line break, so one marks each cut. A language's `sentence_ends` propose the
cuts, and the steps here take back those that are wrong in any language.
"""

import re
from functools import cache, partial

import polars as pl

from bitextile.text.languages import Language

# As in 3, 2.1, 4-2, IV and 제9장.
_NUMBER = r"(?:제?\d{1,3}|[A-Z]|[IVX]{2,5})(?:[.-]\d{1,2})*[장절조항]?"
# Of Hangul and Han, where one character can be a sentence, only those that count a list's items.
# Uyghur writes U+0626 before a lone vowel.
_LETTER = (
    r"\u0626?[\p{L}--\p{Hangul}\p{Han}]\p{M}*|[ivx]{2,5}|\p{No}|\p{Nl}"
    r"|[ㄱ-ㅎ가나다라마바사아자차카타파하]|[一二三四五六七八九十甲乙丙丁]{1,3}"
)
_LABEL = rf"\(?(?:{_NUMBER}|{_LETTER})\)?\.\)? "
_HEADING = rf"\p{{L}}{{1,12}}\.? {_NUMBER}\. "
# A text with a first and a second label is a list, whose other labels may stand anywhere.
_LIST = r"(?s)(?:^|\s)(?:[1aiI가]|\u0430)\. .*\s(?:[2b나]|ii|II|\u0431)\. "
# As in 2021. 4. 15., 2021.4.15. and the end of 4. 15. ~ 20.
_DATE = r"(?:\d\. |\d{4}\.|\d\d\.\d\d?\.|\. ?[~∼～] ?(?:\d\d?\.)?)\d\d?\. "

# Each opening mark, and those that close it.
_BRACKETS = dict(
    zip("[{［｛【〔〖《〈「『｢«‹༼༺︽﹁﹃", "]}］｝】〕〗》〉」』｣»›༽༻︾﹂﹄", strict=True)
)
_BRACKETS |= {"(": ")）", "（": ")）", "“": "”", "„": "“”", "‚": "‘’", "〝": "〞〟"}
# These have other uses, so they open only before a word and close only after one.
_QUOTES = {'"': '"”', "＂": "＂", "“": '"', "<": ">"}
# These also close a quotation or end a word, so they open only where a word may start.
_INNER_QUOTES = {"'": "'’", "‘": "’'", "”": "”“", "»": "«»", "›": "‹"}
_ALPHABETIC = "[0-9A-Za-z\xc0-\u052f]"
# In characters of English. Marks that are further apart may be two strays, and enclose too much
# to be translated as one sentence.
_LONGEST_ENCLOSED = 1_000


def sentences(text: pl.Expr, lang: Language) -> pl.Expr:
    """The list of each text's sentences, with their marks and spaces: joined, they are the text."""
    for boundary in lang.sentence_ends:
        text = text.str.replace_all(boundary, "${1}\n${2}")
    checked = text.map_batches(partial(_checked, lang=lang), pl.String, is_elementwise=True)
    return checked.str.split("\n")


def _checked(texts: pl.Series, lang: Language) -> pl.Series:
    """Remove the wrong cuts from texts. Most texts have no cut, and cost one search."""
    rows = texts.str.contains("\n", literal=True).arg_true()
    if rows.is_empty():
        return texts
    cut = _outside_marks(_labels_joined(texts.gather(rows), lang), lang)
    return texts.clone().scatter(rows, cut)


def _labels_joined(texts: pl.Series, lang: Language) -> pl.Series:
    """Join abbreviations, dates and the labels of headings and list items to what follows them."""
    # A short word before a number may be an abbreviation, as in vol. 2. and Sept. 3.
    texts = _cut_before_labels(texts, r"\p{Ll}{4}|\p{Lo}\p{M}*")
    texts = texts.str.replace_all(r"(\d\.\d\d?\. )\n(\p{Hangul})", "${1}${2}")  # 4.15. is a date.
    texts = _joined_after(texts, f"{_abbreviation(lang.base)}|{_DATE}")
    texts = _joined_after(texts, f"^(?:[-•*] )?(?:{_HEADING}|{_LABEL})|[:;] {_LABEL}")
    lists = texts.str.contains(_LIST).arg_true()
    items = _cut_before_labels(texts.gather(lists), r" \p{Ll}{2,3}")
    return texts.scatter(lists, _joined_after(items, f"(?:^| ){_LABEL}"))


def _cut_before_labels(texts: pl.Series, word: str) -> pl.Series:
    """Cut before a list item's label, where the sentence before it ends in the regex `word`."""
    return texts.str.replace_all(f"((?:{word})[.!?] )({_LABEL}\n)", "${1}\n${2}")


def _joined_after(texts: pl.Series, ending: str) -> pl.Series:
    """Remove the cut after each piece whose end matches the regex `ending`."""
    piece = pl.element()
    wrong = piece.str.contains(f"(?:{ending})\n$")
    pieces = texts.str.split("\n", inclusive=True)
    joined = pieces.list.eval(pl.when(wrong).then(piece.str.strip_suffix("\n")).otherwise(piece))
    return joined.list.join("")


@cache
def _abbreviation(base: str) -> str:
    """A regex for an initial or one of Moses' non-breaking prefixes, with its stop and space."""
    from sacremoses.corpus import NonbreakingPrefixes

    prefixes = NonbreakingPrefixes()
    # English titles turn up in the text of every language.
    known = {"en", base} & set(prefixes.available_langs.values())
    words = {word for code in known for word in prefixes.words(code) if "#" not in word}
    listed = "|".join(re.escape(word).replace("\\ ", " ") for word in sorted(words))
    return rf"(?:(?:^|\W)(?:[\p{{Lu}}]|{listed})|[ .][\p{{Ll}}\p{{Arabic}}])\. "


def _outside_marks(texts: pl.Series, lang: Language) -> pl.Series:
    """Take back the cuts in quotations, titles and brackets. A mark left open protects nothing."""
    opening = pl.escape_regex("".join(_BRACKETS | _QUOTES | _INNER_QUOTES))
    rows = texts.str.contains(f"[{opening}].*\n").arg_true()
    enclosed = _enclosed(round(_LONGEST_ENCLOSED * lang.length_factor))
    joined = [
        enclosed.sub(lambda span: span[0].replace("\n", ""), text) for text in texts.gather(rows)
    ]
    return texts.scatter(rows, pl.Series(joined, dtype=pl.String))


@cache
def _enclosed(longest: int) -> re.Pattern[str]:
    """A regex for two marks and what is between them. Polars' own cannot look around a mark."""

    def bracketed(opening: str, closing: str) -> str:
        inside = f"[^{opening}{closing}]"
        nested = f"{opening}{inside}{{0,{longest}}}+[{closing}]"
        return f"{opening}(?:{inside}|{nested}){{0,{longest}}}+[{closing}]"

    def quoted(opening: str, closing: str, start: str = "") -> str:
        inside = f"[^{opening}{closing}]|(?<={_ALPHABETIC})['’](?={_ALPHABETIC})"
        return rf"{opening}{start}(?!\s)(?:{inside}){{1,{longest}}}+(?<![\s:：(])[{closing}]"

    word_start = rf"(?<!{_ALPHABETIC}.)(?<![.,!?。！？].)(?!\d\d\b|\d0s)"  # '90s is no quotation.
    spans = [
        *(bracketed(*map(re.escape, marks)) for marks in _BRACKETS.items()),
        *(quoted(*marks) for marks in _QUOTES.items()),
        *(quoted(*marks, word_start) for marks in _INNER_QUOTES.items()),
        rf'"(?<!\S") [^"]{{1,{longest}}}+(?<= )"(?!\w)',  # With spaces inside, as French has them.
    ]
    return re.compile("|".join(spans))
