"""The forms of Chinese characters: Simplified, Traditional, Japanese, old, and radicals."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import opencc

from bitextile.text import package_data

RADICAL = "[\u2e80-\u2fd5]"
_HAN = range(0x3400, 0xA000)
_RARE_HAN = range(0x20000, 0x32400)
_KANGXI_RADICALS = range(0x2F00, 0x2FD6)


@cache
def characters(conversion: str, block: range = _HAN) -> dict[str, str]:
    """Each character that one of OpenCC's conversions changes when it stands alone."""
    before = [chr(point) for point in block]
    after = opencc.OpenCC(conversion).convert("\n".join(before)).split("\n")
    return {old: new for old, new in zip(before, after, strict=True) if old != new}


def simplified() -> dict[str, str]:
    """Each Traditional character, with its Simplified one."""
    return characters("t2s") | {"著": "着"}  # Taiwan's standard writes 著 for both.


@cache
def variants(*lists: str) -> dict[str, str]:
    """Map variant characters to one form: Traditional ones, and the named lists of han.toml."""
    links = [(new, old) for old, new in (simplified() | characters("t2s", _RARE_HAN)).items()]
    return _first_of_each_group(links + [link for name in lists for link in _listed(name)])


@cache
def radicals() -> dict[str, str]:
    """The radicals that PDFs hold in place of characters that look the same."""
    kangxi = {chr(point): unicodedata.normalize("NFKC", chr(point)) for point in _KANGXI_RADICALS}
    return kangxi | {"⾭": "青"} | dict(_listed("radicals"))  # NFKC gives the obsolete 靑.


def parts() -> dict[str, str]:
    """The radicals that are no whole character, each with the ideograph of the same shape."""
    return dict(_listed("parts"))


def _listed(name: str) -> list[tuple[str, str]]:
    table = package_data.load(__package__, "han.toml")
    return [(first, second) for first, second in table[name].split()]


def _first_of_each_group(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each linked character to one of its group, preferring the first of a link."""
    parents: dict[str, str] = {}

    def root(character: str) -> str:
        return root(parents[character]) if character in parents else character

    for first, second in links:
        if root(first) != root(second):
            parents[root(second)] = root(first)
    return {character: root(character) for character in parents}
