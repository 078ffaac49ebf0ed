"""Whether two texts cite different web addresses.

A translator often cites the site's version in their own language, so example.com/en/apply,
de.example.com/apply and example.de/apply are all one address.
"""

import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

import langcodes

from bitextile.text.languages import LanguagePair

URL = r"(?:https?://|ftp://|www\.)[!-~]+"
"""A regex for an address that is marked as one."""
_ENDINGS = "com|org|net|edu|gov|info|io|cn|jp|kr|ru|uk|eu|de|fr"
SIGN = rf"://|(?i-u:www\.)|\.(?:{_ENDINGS})"
"""A cheap regex that every text with an address matches."""

_ADDRESS = re.compile(
    rf"(?<![\w@.-])(?:(?i:(?:https?|ftp)://|(?=www\.))|(?=[\w.-]+\.(?:{_ENDINGS})\b))"
    r"(?P<host>[\w-]+(?:\.[\w-]+)*\.[A-Za-z0-9]+)(?::\d+)?(?P<path>[/?][!$-&*-;=?-Z_a-z~]*)?",
    re.ASCII,
)
# What a browser or a link adds, and leads to the same page.
_INCIDENTAL = re.compile(r"^www\d?\.|/(?:index|default)\b|\.(?:s?html?|php|aspx?)\b|\butm_[^&]*")
_LANGUAGE_WORDS = {"lang", "language", "locale", "intl", "hans", "hant", "chs", "cht", "big5"}


@dataclass(frozen=True)
class _Address:
    """The words of an address. Those that name a language or a country are kept apart."""

    host: list[str]
    path: list[str]
    version: set[str]
    depth: int
    """The parts of its path, between slashes."""


def conflict(src: str, tgt: str, langs: LanguagePair) -> bool:
    """Whether each text has an address that the other lacks."""
    written = set(_ADDRESS.findall(src)), set(_ADDRESS.findall(tgt))
    if written[0] <= written[1] or written[1] <= written[0]:
        return False
    a, b = ([_read(host, path, langs) for host, path in side] for side in written)
    return _lacks(a, b) and _lacks(b, a)


def _lacks(addresses: list[_Address], others: list[_Address]) -> bool:
    return not all(any(_same(address, other) for address in addresses) for other in others)


def _same(a: _Address, b: _Address) -> bool:
    # Two versions of a site may name a page each in its own language: /de/kontakt, /en/contact.
    translated = bool(a.version - b.version and b.version - a.version) and a.depth == b.depth
    translated &= [*filter(str.isdigit, a.path)] == [*filter(str.isdigit, b.path)]
    return _start_alike(a.host, b.host) and (translated or _start_alike(a.path, b.path))


def _start_alike(a: list[str], b: list[str]) -> bool:
    """Whether one is a prefix of the other, as when an address is cut short or runs into a word."""
    return a[: len(b)] == b[: len(a)]


def _read(host: str, path: str, langs: LanguagePair) -> _Address:
    host, path = (_INCIDENTAL.sub("", unquote(part).lower()) for part in (host, path))
    labels, words = host.split("."), re.findall(r"[^\W_]+", path)
    names = _language_names(langs)
    version = {w for w in labels + words if w in names or re.fullmatch("[a-z]{2}(-[a-z]+)?", w)}
    if len(labels) == 2:  # In qq.com, two letters are the site's name.
        version.discard(labels[0])
    return _Address(
        host=[label for label in labels if label not in version],
        path=[word for word in words if word not in version],
        version=version,
        depth=path.rstrip("/.,").count("/"),
    )


@cache
def _language_names(langs: LanguagePair) -> set[str]:
    """The words longer than two letters by which a site may name its version in these languages."""
    names = set(_LANGUAGE_WORDS)
    for lang in langs:
        parsed = langcodes.Language.get(lang.base)
        names |= {parsed.to_alpha3("T"), parsed.to_alpha3("B"), parsed.autonym().lower()}
        names |= set(lang.name.lower().split())
    return names
