"""Whether two texts state different numbers, however each writes them.

Either side may spell a number out, or leave it to the context. So there is a conflict only when
each side has a number that the other lacks.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

import polars as pl

from bitextile.text.keys import ascii_digits
from bitextile.text.languages import Language, LanguagePair

_FIGURES = r"\d+(?:[.,:/h٫．：]\d+|[ ,'’\u202f٬،，]\d{3})*"
_AFTERNOON = r" ?p\.?m\b"
_GROUPED = re.compile(r"(\d{1,3}(?:,\d\d)*(?:([., '])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.h][0-5]\d")
_SEPARATORS = {
    "٫": ".",
    "．": ".",
    "：": ":",
    "٬": ",",
    "،": ",",
    "，": ",",
    "’": "'",
    "\u202f": " ",
}
_LONGEST = 40  # Anything longer is a code, and is compared as it is written.


@dataclass(frozen=True)
class Mention:
    """One number in a text."""

    values: frozenset[Decimal]
    """All that it could mean: 2.000 is two thousand, or two."""
    parts: frozenset[Decimal] = frozenset()
    """The separate numbers that it could be, as in a date or a time."""
    stated: bool = True
    """False for a word that may not be meant as a number, which can only explain another."""


def conflicting(src: pl.Series, tgt: pl.Series, langs: LanguagePair) -> pl.Series:
    """Whether the numbers of each pair of texts conflict."""
    pairs = pl.DataFrame({"src": src, "tgt": tgt}).with_row_index("row")
    sides = dict(zip(("src", "tgt"), langs, strict=True))
    for side, lang in sides.items():
        pairs = pairs.filter(
            pl.col(side).str.contains(rf"\d|[{_digits(lang)}0]{{2}}|{_tens(lang)}")
        )
    pairs = pairs.with_columns(
        src=_comparable("src", "tgt", langs), tgt=_comparable("tgt", "src", langs[::-1])
    )
    # Most pairs write their numbers alike, and never reach Python.
    figures = {side: pl.col(side).str.extract_all(_pattern(lang)) for side, lang in sides.items()}
    pairs = pairs.with_columns(a=figures["src"], b=figures["tgt"]).filter(
        pl.col("a").list.set_difference("b").list.len() > 0,
        pl.col("b").list.set_difference("a").list.len() > 0,
    )
    rows = [
        row
        for row, src_text, tgt_text, a, b in pairs.iter_rows()
        if _conflict((src_text, tgt_text), (a, b), langs)
    ]
    return pl.repeat(False, len(src), eager=True).scatter(rows, True)


def _comparable(side: str, other: str, langs: tuple[Language, ...]) -> pl.Expr:
    """A side with its figures respelled, and without the measures that the other may convert."""
    text, (lang, other_lang) = pl.col(side), langs
    for pattern, plain in lang.respellings.items():
        text = text.str.replace_all(pattern, plain)
    if not lang.measures:
        return text
    amounts = rf"(?:{_FIGURES} ?\S{{1,3}} ?)?{_FIGURES}[ -]?(?:{lang.measures})(?:[ -]\d+)?"
    unconverted = pl.col(other).str.contains(other_lang.measures or "$.")
    return pl.when(unconverted).then(text).otherwise(text.str.replace_all(amounts, ""))


def _conflict(
    texts: tuple[str, str], written: tuple[list[str], list[str]], langs: LanguagePair
) -> bool:
    a, b = (
        [read(number, lang) for number in side] for side, lang in zip(written, langs, strict=True)
    )
    if not (_lacks(b, a, langs[::-1]) and _lacks(a, b, langs)):
        return False
    a, b = a + _spelled(texts[0], langs[0]), b + _spelled(texts[1], langs[1])
    return _lacks(b, a, langs[::-1]) and _lacks(a, b, langs)


def _lacks(text: list[Mention], other: list[Mention], langs: LanguagePair) -> bool:
    """Whether `other` states a number that nothing in `text` explains."""
    known = {value for mention in text for value in mention.values | mention.parts}
    alike = defaultdict(list)
    for value in known:
        alike[_significant(value)].append(value)
    return any(
        mention.stated
        and known.isdisjoint(mention.values)
        and not (mention.parts and mention.parts <= known)
        and not any(_scaled(a, b, langs) for b in mention.values for a in alike[_significant(b)])
        for mention in other
    )


def _scaled(a: Decimal, b: Decimal, langs: LanguagePair) -> bool:
    """Whether a word for thousand or million, which the table lacks, could make these equal.

    They have the same significant digits.
    """
    small, large, lang = (a, b, langs[0]) if a < b else (b, a, langs[1])
    return not lang.magnitudes and 0 < small * 1000 <= large


def _significant(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits


def _digits(lang: Language) -> str:
    return "".join(lang.digits)


def _tens(lang: Language) -> str:
    """A numeral such as 十五 or 三万, in a language that has digits of its own."""
    units = "".join(lang.magnitudes)
    return f"[{_digits(lang)}][{units}]|[{units}][{_digits(lang)}]" if lang.digits else r"\d"


def _magnitude(lang: Language) -> str:
    words = sorted(lang.magnitudes, key=len, reverse=True)
    # A magnitude in an alphabet is a whole word: "5m" is five million, and "5 men" is not.
    return "|".join(rf"{word}\b" if word.upper() != word else word for word in words)


@cache
def _pattern(lang: Language) -> str:
    number = _FIGURES
    if lang.magnitudes:
        magnitude = rf" ?-?(?i:{_magnitude(lang)})"
        number = rf"(?:{_FIGURES}(?:{magnitude})+ ?)*{_FIGURES}(?:{magnitude})*"
    if lang.leading_magnitudes:
        number = f"(?:(?:{'|'.join(lang.leading_magnitudes)})[་ ]*)?{number}"
    numeral = f"|[{_digits(lang)}{''.join(lang.magnitudes)}]+" if lang.digits else ""
    return f"{number}(?i:{_AFTERNOON})?{numeral}"


@cache
def _to_ascii(lang: Language) -> dict[int, str]:
    own = {digit: str(value) for digit, value in lang.digits.items()}
    return {ord(old): new for old, new in (ascii_digits() | _SEPARATORS | own).items()}


@lru_cache(maxsize=200_000)
def read(written: str, lang: Language) -> Mention:
    """What one written number could mean."""
    for word, power in lang.leading_magnitudes.items():
        if written.startswith(word):
            plain = read(written.removeprefix(word).lstrip("་ "), lang)
            return Mention(plain.values | {value.scaleb(power) for value in plain.values})
    text, afternoon = re.subn(_AFTERNOON, "", written.translate(_to_ascii(lang)).lower())
    if len(text) > _LONGEST:
        code = re.sub("[^0-9]", "", text)
        # The point keeps a million digits within the exponents that Decimal can multiply.
        return Mention(frozenset([Decimal(f"0{code[:1000]}.{code[1000:]}")]))
    units = f"|{_magnitude(lang)}" if lang.magnitudes else ""
    tokens = re.findall(rf"{_FIGURES}{units}", text)
    if len(tokens) == 1 and tokens[0] not in lang.magnitudes:
        values, parts = _figures(tokens[0], afternoon=bool(afternoon))
    else:
        values = {_total(tokens, lang, choose) for choose in (min, max)}
        # "2018 5 million" and "3만 5명" may be two numbers.
        halves = re.fullmatch(r"(.+\D) (\d.*)", text)
        parts = (
            {v for half in halves.groups() for v in read(half, lang).values} if halves else set()
        )
    # 一 and 十分 are also "a" and "very".
    figures = any(map(str.isdecimal, written))
    stated = any(values | parts) if figures else len(written) > 1 and max(values) > 10
    return Mention(frozenset(values), frozenset(parts), stated)


def _figures(text: str, *, afternoon: bool = False) -> tuple[set[Decimal], set[Decimal]]:
    """The values of digits with separators, and the parts that they could be instead."""
    values = set()
    parts = {Decimal(part) for part in re.findall(r"\d+", text)}
    if grouped := _GROUPED.fullmatch(text):
        values.add(Decimal(re.sub(r"\D", "", grouped[1]) + "." + (grouped[3] or "")))
    elif " " in text:
        values.add(Decimal(re.sub(r"\D", "", text)))
    if _DECIMAL.fullmatch(text):
        values.add(Decimal(text.replace(",", ".")))
    clock = _CLOCK.fullmatch(text)
    if values and not clock and " " not in text:
        parts = set()
    if clock or (afternoon and text.isdecimal()):
        hour, _, minute = re.sub("[:h]", ".", text).partition(".")
        values |= {Decimal(f"{h}.{minute}") for h in (int(hour), (int(hour) + 12) % 24)}
    elif re.fullmatch(r"(19|20)\d0", text):  # The 1980s are also the 80s.
        parts = {Decimal(text[2:])}
    return values, parts - {Decimal(0)}


def _total(tokens: list[str], lang: Language, choose: Callable[[set[Decimal]], Decimal]) -> Decimal:
    """Add up figures and magnitudes: 1亿2000万, 1억 2천만, 2 hundred thousand."""
    terms: list[tuple[Decimal, int]] = []
    for token in tokens:
        power = lang.magnitudes.get(token)
        if power is None:
            terms.append((choose(_figures(token)[0] or {Decimal(0)}), 0))
            continue
        smaller = []
        while terms and terms[-1][1] < power:
            smaller.append(terms.pop()[0])
        terms.append(((sum(smaller) if smaller else Decimal(1)) * Decimal(10) ** power, power))
    return sum((value for value, _ in terms), Decimal(0))


def _spelled(text: str, lang: Language) -> list[Mention]:
    """The numbers that a text gives as words, such as "three" and "May"."""
    found = [lang.number_words.get(word) for word in re.findall(r"\w+", text.lower())]
    return [Mention(frozenset([Decimal(value)]), stated=False) for value in found if value]
