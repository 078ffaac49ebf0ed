"""Whether two texts state different numbers, however each writes them.

Either side may spell a number out, or leave it to the context. So there is a conflict only when
each side has a number that the other lacks.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache

import polars as pl

from bitextile.text.keys import ascii_digits
from bitextile.text.languages import Idiom, Language, LanguagePair

ASCII_EDGE = r"(?-u:\b)"
"""A word's edge, for Polars. Unicode's would put the regex engine on its slow path."""

_FIGURES = r"\d+(?:[.,:/h٫．：]\d+|[ ,'’٬،，]\d{3})*"
_AFTERNOON = r" ?p\.?m"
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
    implied: frozenset[Decimal] = frozenset()
    """Other numbers that a translation of it may hold: 20:30 is half past 8."""
    percent_off: Decimal | None = None
    """The discount that it states, if it is one."""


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
    figures = {
        side: pl.col(side).str.extract_all("|".join([*_idioms(lang).values(), pattern(lang)]))
        for side, lang in sides.items()
    }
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


def respelled(text: pl.Expr, lang: Language) -> pl.Expr:
    """A text with its figures written the plain way, and with plain spaces in and around them."""
    text = text.str.replace_all("[\u00a0\u2009\u202f]", " ")
    for spelling, plain in lang.respellings.items():
        text = text.str.replace_all(spelling, plain)
    return text


def _comparable(side: str, other: str, langs: tuple[Language, ...]) -> pl.Expr:
    """A side with its figures respelled, and without the measures that the other may convert."""
    lang, other_lang = langs
    text = respelled(pl.col(side), lang)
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
    if _discounts_differ(a, b):
        return True
    if not (_lacks(b, a, langs[::-1]) and _lacks(a, b, langs)):
        return False
    a, b = a + _spelled(texts[0], langs[0]), b + _spelled(texts[1], langs[1])
    return _lacks(b, a, langs[::-1]) and _lacks(a, b, langs)


def _discounts_differ(*sides: list[Mention]) -> bool:
    """Whether both sides state discounts, and share none: 8折 is 80% of the price, not 80% off."""
    a, b = ({m.percent_off for m in side if m.percent_off is not None} for side in sides)
    return bool(a and b) and a.isdisjoint(b)


def _lacks(text: list[Mention], other: list[Mention], langs: LanguagePair) -> bool:
    """Whether `other` states a number that nothing in `text` explains."""
    written = {value for mention in text for value in mention.values | mention.parts}
    known = written.union(*(mention.implied for mention in text))
    alike = defaultdict(list)
    for value in known:
        alike[_significant(value)].append(value)
    return any(
        mention.stated
        and known.isdisjoint(mention.values)
        and not (mention.parts and mention.parts <= written)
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


def _magnitude(lang: Language, edge: str = r"\b") -> str:
    words = sorted(lang.magnitudes, key=len, reverse=True)
    # A magnitude in an alphabet is a whole word: "5m" is five million, and "5 men" is not.
    ends = ("" if word.upper() == word else edge if word.isascii() else r"\b" for word in words)
    return "|".join(map(str.__add__, words, ends))


@cache
def pattern(lang: Language, edge: str = ASCII_EDGE) -> str:
    """A regex for one number as the language writes it. `edge` matches the end of a word."""
    number = _FIGURES
    if lang.magnitudes:
        magnitude = rf" ?-?(?i:{_magnitude(lang, edge)})"
        number = rf"(?:{_FIGURES}(?:{magnitude})+ ?)*{_FIGURES}(?:{magnitude})*"
    if lang.leading_magnitudes:
        number = f"(?:(?:{'|'.join(lang.leading_magnitudes)})[་ ]*)?{number}"
    numeral = f"|[{_digits(lang)}{''.join(lang.magnitudes)}]+" if lang.digits else ""
    return f"{number}(?i:{_AFTERNOON}{edge})?{numeral}"


@cache
def _idioms(lang: Language) -> dict[Idiom, str]:
    """The language's idioms as regexes, with a group for each number."""
    tens = "".join(word for word, power in lang.magnitudes.items() if power == 1)
    numeral = f"|[{_digits(lang)}{tens}]+" if lang.digits else ""
    number = f"({_FIGURES}{numeral})"
    return {kind: f"(?i:{idiom.replace('#', number)})" for kind, idiom in lang.idioms.items()}


@cache
def _to_ascii(lang: Language) -> dict[int, str]:
    own = {digit: str(value) for digit, value in lang.digits.items()}
    return {ord(old): new for old, new in (ascii_digits() | _SEPARATORS | own).items()}


@lru_cache(maxsize=200_000)
def read(written: str, lang: Language) -> Mention:
    """What one written number could mean."""
    for kind, idiom in _idioms(lang).items():
        if found := re.fullmatch(idiom, written):
            return _read_idiom(kind, [read(number, lang) for number in found.groups() if number])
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
        mention = _figures(tokens[0], afternoon=bool(afternoon))
    else:
        values = {_total(tokens, lang, choose) for choose in (min, max)}
        if re.fullmatch(rf"{_FIGURES} ?m", text):  # 100m may be metres.
            values |= _figures(tokens[0]).values
        # "2018 5 million" and "3만 5명" may be two numbers.
        halves = re.fullmatch(r"(.+\D) (\d.*)", text)
        parts = [v for half in halves.groups() for v in read(half, lang).values] if halves else []
        mention = Mention(frozenset(values), frozenset(parts))
    if any(map(str.isdecimal, written)):
        return replace(mention, stated=any(mention.values | mention.parts))
    # 一 and 十分 are also "a" and "very".
    return replace(mention, stated=len(written) > 1 and max(mention.values) > 10)


def _read_idiom(kind: Idiom, numbers: list[Mention]) -> Mention:
    """An idiom's meaning. It may be no idiom after all, so its own numbers are implied too."""
    literal = [value for number in numbers for value in number.values]
    parts = frozenset(part for number in numbers for part in number.parts)
    if parts or len(literal) != len(numbers):  # "8:30 Uhr" is no more than its figures.
        return Mention(frozenset(literal), parts, implied=numbers[0].implied)
    meaning = _MEANINGS[kind](*literal)
    stated = any(number.stated for number in numbers)
    return replace(meaning, stated=stated, implied=meaning.implied | set(literal))


def _time(hour: Decimal, minutes: Decimal | int = 0) -> Mention:
    """A time on either clock, as hours.minutes. Negative minutes come before the hour."""
    if hour > 24:  # 35点 is 35 points.
        return _any_of(hour)
    if minutes < 0:
        hour, minutes = hour - 1, minutes + 60
    hours = frozenset([hour, (hour + 12) % 24])
    values = frozenset(own + Decimal(minutes) / 100 for own in hours)
    return Mention(values, frozenset([hour, Decimal(minutes)]) - {0}, implied=hours)


def _any_of(*values: Decimal | int) -> Mention:
    return Mention(frozenset(map(Decimal, values)))


def _tenths_of_price(share: Decimal) -> Mention:
    """8折 is 80% of the price, and 85折 and 8.5折 are 85%."""
    percent = share * 10 if share < 10 else share
    return replace(_any_of(share, percent, 100 - percent), percent_off=100 - percent)


_HALF = Decimal("0.5")
_MEANINGS: dict[Idiom, Callable[..., Mention]] = {
    "hour": _time,
    "half_past": lambda hour: _time(hour, 30),
    "half_to": lambda hour: _time(hour, -30),
    "quarter_past": lambda hour: _time(hour, 15),
    "quarter_to": lambda hour: _time(hour, -15),
    "three_quarters_past": lambda hour: _time(hour, 45),
    "minutes_to_hour": lambda minutes, hour: _time(hour, -minutes),
    "hour_less_minutes": lambda hour, minutes: _time(hour, -minutes),
    "and_a_half": lambda whole: _any_of(whole, whole + _HALF),
    "half": lambda: _any_of(_HALF, 50),
    "tenths": lambda tenths, hundredths=0: _any_of(tenths, 10 * tenths + hundredths),
    "tenths_of_price": _tenths_of_price,
    "percent_off": lambda percent: replace(_any_of(percent), percent_off=percent),
}


def _figures(text: str, *, afternoon: bool = False) -> Mention:
    """What digits with separators could mean."""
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
        time = _time(Decimal(hour), int(minute or 0))
        return replace(time, values=time.values | values)
    if re.fullmatch(r"(19|20)\d0", text):  # The 1980s are also the 80s.
        parts = {Decimal(text[2:])}
    return Mention(frozenset(values), frozenset(parts) - {0})


def _total(
    tokens: list[str], lang: Language, choose: Callable[[Iterable[Decimal]], Decimal]
) -> Decimal:
    """Add up figures and magnitudes: 1亿2000万, 1억 2천만, 2 hundred thousand."""
    terms: list[tuple[Decimal, int]] = []
    for token in tokens:
        power = lang.magnitudes.get(token)
        if power is None:
            terms.append((choose(_figures(token).values or [Decimal(0)]), 0))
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
