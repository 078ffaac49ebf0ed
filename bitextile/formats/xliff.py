"""XLIFF 1.2 and 2: a row for each segment."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from bitextile.formats import columns, xml
from bitextile.formats.compression import reading
from bitextile.formats.rows import ReadOptions, framed, schema
from bitextile.formats.xml import Element
from bitextile.text.languages import Language

# A target in one of these states is a placeholder, often a copy of the source.
_UNTRANSLATED = {"initial", "new", "needs-translation", "needs-l10n"}
_ACCEPTED = {"translated", "signed-off", "final"}

Segment = tuple[str | None, str | None]


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return framed(_rows(path, langs, options), schema(langs))


def _rows(
    path: Path, langs: Sequence[Language], options: ReadOptions
) -> Iterator[Sequence[object]]:
    number = 0
    declared: tuple[str | None, str | None] | None = None
    with reading(path) as file:
        for unit in xml.elements(path, file, "xliff", *_SEGMENTS):
            if not str(unit.tag).startswith((xml.name(unit), "{urn:oasis:names:tc:xliff:document")):
                continue  # An extension's element of the same name.
            codes = (
                _inherited(unit, "source-language") or _inherited(unit, "srcLang"),
                _inherited(unit, "target-language")
                or _inherited(unit, "trgLang")
                or _xml_lang(unit.find("{*}target"))
                or (declared and declared[1]),
            )
            if codes != declared:
                declared, sides = codes, columns.sides(path, codes, langs, options)
            translatable = _inherited(unit, "translate") != "no"
            for source, target in _SEGMENTS[xml.name(unit)](unit):
                number += 1
                texts = source, target if translatable else None
                yield number, *(texts[side] for side in sides), False


def is_rejected(target: Element) -> bool:
    return target.get("state-qualifier", "").startswith("rejected-")


def is_suggestion(target: Element) -> bool:
    """A machine or a memory proposed it, and nobody has accepted it."""
    accepted = target.get("state") in _ACCEPTED or _inherited(target, "approved") == "yes"
    return target.get("state-qualifier", "").endswith("-suggestion") and not accepted


def _version_1(unit: Element) -> Iterator[Segment]:
    """A unit that a tool has divided into sentences gives those."""
    target = unit.find("{*}target")
    if target is not None and (
        target.get("state") in _UNTRANSLATED
        or target.get("equiv-trans") == "no"
        or is_rejected(target)
        or is_suggestion(target)
    ):
        target = None
    sources, targets = _marked(unit.find("{*}seg-source")), _marked(target)
    if sources and targets:
        yield from ((text, targets.get(mid)) for mid, text in sources.items())
    else:
        yield xml.segment(unit.find("{*}source")), xml.segment(target)


def _version_2(unit: Element) -> Iterator[Segment]:
    for segment in unit.iterchildren("{*}segment"):
        target = None if segment.get("state") in _UNTRANSLATED else segment.find("{*}target")
        yield xml.segment(segment.find("{*}source")), xml.segment(target)


_SEGMENTS = {"trans-unit": _version_1, "unit": _version_2}


def _marked(side: Element | None) -> dict[str | None, str | None]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): xml.segment(mark) for mark in marks if mark.get("mtype") == "seg"}


def _xml_lang(target: Element | None) -> str | None:
    return None if target is None else target.get("{http://www.w3.org/XML/1998/namespace}lang")


def _inherited(unit: Element, attribute: str) -> str | None:
    values = (holder.get(attribute) for holder in (unit, *unit.iterancestors()))
    return next(filter(None, values), None)
