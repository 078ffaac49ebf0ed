"""Whether two texts hold different placeholders, the slots that a program fills: %s, {name}, %1."""

import re
from collections import Counter
from typing import NamedTuple

from bitextile.text.addresses import URL
from bitextile.text.languages import Language, LanguagePair

BRACED = r"[$%#]?\{(?:\{ ?[A-Za-z0-9_.]+ ?\}|[A-Za-z0-9_.]*(?:[:!][^{} ]*)?)\}"
"""A regex for {}, {0}, {name}, {price:.2f}, {{name}} and ${name}."""
SIGN = r"%[A-Za-z0-9(@.*'+#-]|\{|\$[A-Za-z(]"
"""A cheap regex that every text with a placeholder matches."""

_PLACEHOLDER = re.compile(
    rf"""
    %% | {URL} | %(?!\d\d[dsfx]\b)(?:[2-7][0-9A-F]|[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f])+)
    | (?P<named> {BRACED.replace(" ", "[ ]")} | %[A-Z_]{{3,}}% | \$\(\w+\) | \$[A-Za-z_]\w+ )
    | % (?: (?P<position>\d+)\$ | \((?P<key>\w+)\) )?
      [-+\#0']* (?:\d+|\*)? (?:\.\d+|\.\*)? (?:(?:hh?|ll?|z)(?=[diufx]))? (?P<type>[A-Za-z@])
    | % (?P<number>[1-9]) (?![\d]|[.,]\d)
    """,
    re.VERBOSE | re.ASCII,
)
_AFTER_FIGURE = re.compile(r"(?<![%\d])\d+ ?$")
_DATE_FIELDS = {f"%{letter}" for letter in "aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyYzZ"}
_ONLY_DATE_FIELDS = {f"%{letter}" for letter in "aAbeHIklmMpyY"}


class _Placeholder(NamedTuple):
    name: str
    """Without its width or precision: %5.2f is %f."""
    position: str = ""
    """Its argument's number, if printf is told one."""
    certain: bool = True
    """False if it may be prose, as in 50%off. It can then match a placeholder, but needs none."""


def conflict(src: str, tgt: str, langs: LanguagePair) -> bool:
    """Whether either text has a placeholder that the other lacks. Their order is free."""
    a, b = _read(src, langs[0]), _read(tgt, langs[1])
    if a and b and _are_dates(a + b):
        return False
    if not all(any(slot.position for slot in side) for side in (a, b)):
        a, b = ([slot._replace(position="") for slot in side] for side in (a, b))
    return _lacks(a, b) or _lacks(b, a)


def _lacks(placeholders: list[_Placeholder], others: list[_Placeholder]) -> bool:
    needed = Counter((other.name, other.position) for other in others if other.certain)
    return bool(needed - Counter((slot.name, slot.position) for slot in placeholders))


def _are_dates(placeholders: list[_Placeholder]) -> bool:
    """Whether these are strftime's fields, of which each language chooses its own."""
    names = {slot.name for slot in placeholders}
    return names <= _DATE_FIELDS and not names.isdisjoint(_ONLY_DATE_FIELDS)


def _read(text: str, lang: Language) -> list[_Placeholder]:
    """A text's placeholders. One with a name or a number counts once, however often it is used."""
    in_order, labelled = [], set()
    for match in _PLACEHOLDER.finditer(text):
        if match["named"]:
            name = re.sub(r"[:!].*|[$%#{}() ]", "", match["named"])
            if not name:
                in_order.append(_Placeholder("{}"))
            else:  # $US is a currency.
                labelled.add(_Placeholder(f"{{{name}}}", certain=match[0][-1] in "})%"))
        elif match["number"]:
            percentage = lang.percent_first or _AFTER_FIGURE.search(_before(match))
            labelled.add(_Placeholder(match[0], certain=not percentage))
        elif match["key"]:
            labelled.add(_Placeholder(f"{{{match['key']}}}"))
        elif match["type"]:
            name = "%d" if match["type"] in "iu" else f"%{match['type']}"
            if match["position"]:
                labelled.add(_Placeholder(name, match["position"]))
            else:
                in_order.append(_Placeholder(name, certain=not _is_prose(match, lang)))
    return in_order + list(labelled)


def _is_prose(match: re.Match[str], lang: Language) -> bool:
    """Whether this may be a percent sign that runs into a word."""
    if lang.percent_first and match[0][1] in "123456789":
        return True
    after = match.string[match.end() : match.end() + 1]
    return bool(_AFTER_FIGURE.search(_before(match))) or after.islower()


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 8, 0) : match.start()]
