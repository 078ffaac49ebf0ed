"""A batch as XLIFF 1.2, which every translation tool opens."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker

from bitextile.formats import xml
from bitextile.formats.batches.items import Answer, Item
from bitextile.formats.xliff import is_rejected

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_TAG = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OURS, _AIDS = "bitextile", ("before", "after", "why")
# The states of a target that are a verdict.
_VERDICTS = {"final": "good", "signed-off": "good", "reviewed": "good", "x-rejected": "bad"}


def write(path: Path, items: Sequence[Item]) -> None:
    def unit(item: Item) -> xml.Element:
        answer, text = item["answer"], _FORBIDDEN.sub(" ", item["answer"].text)
        state = "translated" if text else "needs-translation"
        if text == item["tgt"]:
            state = "needs-review-translation"
        state = {"good": "signed-off", "bad": "x-rejected"}.get(answer.verdict, state)
        notes = (f"{name}: {item[name]}" for name in _AIDS if item[name])
        drafts = (
            [_TAG("alt-trans", _TAG.target(item["draft"]), origin="MT")] if item["draft"] else []
        )
        return _TAG(
            "trans-unit",
            _TAG.source(_FORBIDDEN.sub(" ", item["src"])),
            _TAG.target(text, state=state),
            *(_TAG.note(_FORBIDDEN.sub(" ", note), {"from": _OURS}) for note in notes),
            *drafts,
            id=item["id"],
        )

    first = items[0]
    about = {"source-language": first["src_lang"], "target-language": first["tgt_lang"]}
    file = _TAG.file(
        _TAG.body(*map(unit, items)), about, original=f"b{first['batch']}", datatype="plaintext"
    )
    root = _TAG.xliff(file, version="1.2")
    path.write_bytes(
        etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    )


def read(path: Path) -> Iterator[Answer]:
    """Also XLIFF 2, in case a tool has converted it."""
    with path.open("rb") as file:
        for unit in xml.elements(path, file, "xliff", "trans-unit", "unit"):
            yield _answer(unit)


def _answer(unit: xml.Element) -> Answer:
    parts = list(unit.iterchildren("{*}segment", "{*}ignorable")) or [unit]
    segments = [part for part in parts if xml.name(part) != "ignorable"]
    targets = [element for part in segments for element in part.findall("{*}target")]
    states = {element.get("state", "") for element in (*segments, *targets)}
    verdicts = {_VERDICTS.get(state, "") for state in states - {""}}
    verdict = "good" if unit.get("approved") == "yes" else "".join(verdicts) * (len(verdicts) == 1)
    verdict = "bad" if any(map(is_rejected, targets)) else verdict
    whole = len(targets) == len(segments) and all(map(xml.segment, targets))
    notes = (note.text or "" for note in unit.iter("{*}note") if note.get("from") != _OURS)
    return Answer(
        f"line {unit.sourceline}",
        unit.get("id", ""),
        "".join(xml.segment(part.find("{*}source")) or "" for part in parts),
        _translation(parts) if whole else "",
        verdict if whole or verdict == "bad" else "",
        " ".join(note for note in notes if note.partition(": ")[0] not in _AIDS),
        confirmed=not ({"new", "needs-translation", "initial"} & states),
    )


def _translation(parts: Sequence[xml.Element]) -> str:
    """In XLIFF 2 a target may change its place, and what is between segments may have no target."""
    placed = []
    for place, part in enumerate(parts, 1):
        side = part.find("{*}source") if part.find("{*}target") is None else part.find("{*}target")
        order = "" if side is None else side.get("order", "")
        placed.append((int(order) if order.isdecimal() else place, xml.segment(side) or ""))
    return "".join(text for _, text in sorted(placed))
