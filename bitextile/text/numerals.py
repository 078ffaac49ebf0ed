"""Finding and parsing numbers, however a language writes them: 2.000, 1亿2000万, half past 8."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache

import polars as pl

from bitextile.text.keys import ascii_digits
from bitextile.text.languages import Idiom, Language

ASCII_EDGE = r"(?-u:\b)"
"""A word boundary for Polars. Unicode's would put the regex engine on its slow path."""

FIGURES = r"\d+(?:[.,:/h٫．：]\d+|[ ,'’٬،，]\d{3})*"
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
    """False for a word that may be no number. It can match a number, but needs no match."""
    implied: frozenset[Decimal] = frozenset()
    """Other numbers that a translation of it may hold: 20:30 is half past 8."""
    percent_off: Decimal | None = None
    """The discount that it states, if it is one."""


def respelled(text: pl.Expr, lang: Language) -> pl.Expr:
    """Rewrite language-specific figures, such as French 8 h 30, and unusual spaces in plain form."""
    text = text.str.replace_all("[\u00a0\u2009\u202f]", " ")
    for spelling, plain in lang.respellings.items():
        text = text.str.replace_all(spelling, plain)
    return text


def _digits(lang: Language) -> str:
    return "".join(lang.digits)


def has_number(text: pl.Expr, lang: Language) -> pl.Expr:
    """Whether a text has a digit, or a numeral of two characters such as 十五 or 三万."""
    digits, units = _digits(lang), "".join(lang.magnitudes)
    numerals = f"|[{digits}]{{2}}|[{digits}][{units}]|[{units}][{digits}]" if digits else ""
    return text.str.contains(rf"\d{numerals}")


def extract(text: pl.Expr, lang: Language) -> pl.Expr:
    """The list of a text's numbers as they are written, each of which `read` can parse."""
    return text.str.extract_all("|".join([*_idioms(lang).values(), pattern(lang)]))


def _magnitude(lang: Language, edge: str = r"\b") -> str:
    words = sorted(lang.magnitudes, key=len, reverse=True)
    # A magnitude in an alphabet is a whole word: "5m" is five million, and "5 men" is not.
    ends = ("" if word.upper() == word else edge if word.isascii() else r"\b" for word in words)
    return "|".join(map(str.__add__, words, ends))


@cache
def pattern(lang: Language, edge: str = ASCII_EDGE) -> str:
    """A regex for one number as the language writes it. `edge` matches the end of a word."""
    number = FIGURES
    if lang.magnitudes:
        magnitude = rf" ?-?(?i:{_magnitude(lang, edge)})"
        number = rf"(?:{FIGURES}(?:{magnitude})+ ?)*{FIGURES}(?:{magnitude})*"
    if lang.leading_magnitudes:
        number = f"(?:(?:{'|'.join(lang.leading_magnitudes)})[་ ]*)?{number}"
    numeral = f"|[{_digits(lang)}{''.join(lang.magnitudes)}]+" if lang.digits else ""
    return f"{number}(?i:{_AFTERNOON}{edge})?{numeral}"


@cache
def _idioms(lang: Language) -> dict[Idiom, str]:
    """The language's idioms as regexes, with a group for each number."""
    tens = "".join(word for word, power in lang.magnitudes.items() if power == 1)
    numeral = f"|[{_digits(lang)}{tens}]+" if lang.digits else ""
    number = f"({FIGURES}{numeral})"
    return {kind: f"(?i:{idiom.replace('#', number)})" for kind, idiom in lang.idioms.items()}


@cache
def _to_ascii(lang: Language) -> dict[int, str]:
    native = {digit: str(value) for digit, value in lang.digits.items()}
    return {ord(old): new for old, new in (ascii_digits() | _SEPARATORS | native).items()}


@lru_cache(maxsize=200_000)
def read(written: str, lang: Language) -> Mention:
    """Parse one number as it is written, into every value that it could mean."""
    for kind, idiom in _idioms(lang).items():
        if match := re.fullmatch(idiom, written):
            return _read_idiom(kind, [read(number, lang) for number in match.groups() if number])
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
    tokens = re.findall(rf"{FIGURES}{units}", text)
    if len(tokens) == 1 and tokens[0] not in lang.magnitudes:
        mention = _figures(tokens[0], afternoon=bool(afternoon))
    else:
        values = {_total(tokens, lang, choose) for choose in (min, max)}
        if re.fullmatch(rf"{FIGURES} ?m", text):  # 100m may be metres.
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
    values = frozenset(h + Decimal(minutes) / 100 for h in hours)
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
    """Parse digits with separators, which may be a decimal, a grouped number, a time or a date."""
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


def spelled_out(text: str, lang: Language) -> list[Mention]:
    """The numbers that a text gives as words, such as "three" and "May"."""
    values = [lang.number_words.get(word) for word in re.findall(r"\w+", text.lower())]
    return [Mention(frozenset([Decimal(value)]), stated=False) for value in values if value]
