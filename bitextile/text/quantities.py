"""Figures with a currency or a unit: whether two texts disagree on one, or have converted it.

A word that units.toml lacks is no evidence, so it causes no conflict.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import product
from typing import get_args

import polars as pl

from bitextile.text import numerals
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.units import Kind, Readings, table, vocabulary_of

_LONGEST = 100  # Characters. Anything longer is a code.
_MOST = 50  # The most quantities of a text that are compared pairwise as conversions.


@dataclass(frozen=True)
class Quantity:
    """One number in a text, with the currency or unit before it and the one after it, if any."""

    values: frozenset[Decimal]
    units: tuple[Readings, ...]


def conflicting(src: pl.Series, tgt: pl.Series, langs: LanguagePair, kind: Kind) -> pl.Series:
    """Whether each pair of texts gives the same figure another currency, or another unit."""
    pairs = pl.DataFrame({"src": src, "tgt": tgt}).with_row_index("row")
    for side, lang in zip(("src", "tgt"), langs, strict=True):
        pairs = pairs.filter(pl.col(side).str.contains(vocabulary_of(lang, kind).sign))
    rows = [
        row
        for row, (a, b) in zip(pairs["row"], _written(pairs, langs, kind), strict=True)
        if _conflict(
            [_read(x, langs[0], kind) for x in a], [_read(x, langs[1], kind) for x in b], kind
        )
    ]
    return pl.repeat(False, len(src), eager=True).scatter(rows, True)


def without_conversions(
    src: pl.Series, tgt: pl.Series, langs: LanguagePair
) -> tuple[pl.Series, pl.Series]:
    """Remove the quantities that one side has converted from the other, as 5 km from 3.1 miles."""
    pairs = pl.DataFrame({"src": src, "tgt": tgt})
    sides = [
        pairs.select(numerals.respelled(pl.col(side), lang)).to_series().to_list()
        for side, lang in zip(pairs.columns, langs, strict=True)
    ]
    for kind in get_args(Kind):
        for row, written in enumerate(_written(pairs, langs, kind)):
            for a, b in product(*(side[:_MOST] for side in written)):
                if _converted(_read(a, langs[0], kind), _read(b, langs[1], kind), kind):
                    for texts, quantity in zip(sides, (a, b), strict=True):
                        texts[row] = re.sub(rf"(?i)(?<!\d){re.escape(quantity)}", " ; ", texts[row])
    return pl.Series(sides[0]), pl.Series(sides[1])


def _written(pairs: pl.DataFrame, langs: LanguagePair, kind: Kind) -> list[tuple[list[str], ...]]:
    """The quantities of each pair's two sides, as they are written but in lower case."""
    return pairs.select(
        numerals.respelled(pl.col(side), lang)
        .str.to_lowercase()
        .str.extract_all(vocabulary_of(lang, kind).quantity)
        for side, lang in zip(("src", "tgt"), langs, strict=True)
    ).rows()


def _conflict(a: list[Quantity], b: list[Quantity], kind: Kind) -> bool:
    """Whether both sides have some figure, and give it no currency or unit in common."""
    src, tgt = _units_by_figure(a), _units_by_figure(b)
    shared = src.keys() & tgt.keys()
    disputed = {
        figure
        for figure in shared
        if not any(_agree(x, y, kind) for x, y in product(src[figure], tgt[figure]))
    }
    for x, y in product(a[:_MOST], b[:_MOST]) if disputed else ():
        # The same figure may be a coincidence: "4 to 10 inches" is "10 to 25 cm".
        other_figure = shared.isdisjoint(x.values) or shared.isdisjoint(y.values)
        # Or a misreading: "8,000 m" is 8 km, and not 8.000 m.
        other_reading = kind == "unit" and (x.values < y.values or y.values < x.values)
        if (other_figure or other_reading) and _converted(x, y, kind):
            disputed -= x.values | y.values
    return bool(disputed)


def _units_by_figure(quantities: list[Quantity]) -> dict[Decimal, set[tuple[Readings, ...]]]:
    units = defaultdict(set)
    for quantity in quantities:
        for value in quantity.values:
            units[value].add(quantity.units)
    return units


@cache
def _agree(a: tuple[Readings, ...], b: tuple[Readings, ...], kind: Kind) -> bool:
    """Whether one side's usual unit is a reading of the other's. A bare figure agrees with any."""
    if not (a and b) or any(x[0] in y or y[0] in x for x, y in product(a, b)):
        return True
    # 100 yards are about 100 metres, but $100 is never €100.
    one = frozenset([Decimal(1)])
    return kind == "unit" and _equal(Quantity(one, a), Quantity(one, b), kind) is True


def _converted(a: Quantity, b: Quantity, kind: Kind) -> bool:
    """Whether two figures could be one quantity, whatever their currencies or units."""
    if not (a.units and b.units):
        return False
    if a.units[0][0] == b.units[0][0]:  # 8千米 is 8 km, though its figure reads as 8,000.
        return not a.values.isdisjoint(b.values)
    return _equal(a, b, kind) is not False


def _equal(a: Quantity, b: Quantity, kind: Kind) -> bool | None:
    """Whether two quantities are about as large, or None if no fixed factor converts them."""
    row, units = table()[kind], (a.units[0][0], b.units[0][0])
    sizes = next((group for group in row["sizes"] if all(unit in group for unit in units)), None)
    if sizes is None:
        return False
    if not (sizes[units[0]] and sizes[units[1]]):
        return None
    factor, tolerance = sizes[units[0]] / sizes[units[1]], row["tolerance"]
    powers = (1, 2, 3) if "metre" in sizes else (1,)  # A length may be squared or cubed.
    return any(
        float(y) / tolerance <= float(x) * factor**power <= float(y) * tolerance
        for x, y, power in product(a.values, b.values, powers)
    )


@lru_cache(maxsize=200_000)
def _read(written: str, lang: Language, kind: Kind) -> Quantity:
    vocabulary = vocabulary_of(lang, kind)
    match = vocabulary.parts.fullmatch(written) if len(written) < _LONGEST else None
    if not match:
        return Quantity(frozenset(), ())
    spelled = lang.number_words.get(match["number"])
    values = {Decimal(spelled)} if spelled else numerals.read(match["number"], lang).values
    power = vocabulary.power(match["scale"])
    units = (vocabulary.readings(match[place]) for place in ("before", "after") if match[place])
    return Quantity(frozenset(value.scaleb(power) for value in values), tuple(units))
