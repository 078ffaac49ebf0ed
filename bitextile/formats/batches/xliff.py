"""A batch as XLIFF 1.2, which every translation tool opens."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker

from bitextile.formats import xml
from bitextile.formats.batches import Answer, Item

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_TAG = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OURS = "bitextile"
# The states of a target that are a verdict.
_VERDICTS = {"final": "good", "signed-off": "good", "reviewed": "good", "x-rejected": "bad"}


def write(path: Path, items: Sequence[Item]) -> None:
    def unit(item: Item) -> xml.Element:
        answer, text = item["answer"], _FORBIDDEN.sub(" ", item["answer"].text)
        state = {"good": "signed-off", "bad": "x-rejected"}.get(answer.verdict) or (
            "needs-review-translation"
            if text == item["tgt"]
            else "translated"
            if text
            else "needs-translation"
        )
        notes = (f"{name}: {item[name]}" for name in ("before", "after", "why") if item[name])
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
    path.write_bytes(
        etree.tostring(
            _TAG.xliff(file, version="1.2"),
            encoding="UTF-8",
            xml_declaration=True,
            pretty_print=True,
        )
    )


def read(path: Path) -> Iterator[Answer]:
    """Also XLIFF 2, in case a tool has converted it."""
    with path.open("rb") as file:
        for unit in xml.elements(path, file, "xliff", "trans-unit", "unit"):
            parts = unit.findall("{*}segment") or [unit]
            src, text = (
                " ".join(xml.segment(p.find(f"{{*}}{side}")) or "" for p in parts)
                for side in ("source", "target")
            )
            states = [
                own.get("state", "") for part in parts for own in (part, *part.findall("{*}target"))
            ]
            verdict = (
                "good"
                if unit.get("approved") == "yes"
                else next(filter(None, map(_VERDICTS.get, states)), "")
            )
            notes = (note.text or "" for note in unit.iter("{*}note") if note.get("from") != _OURS)
            yield Answer(
                f"line {unit.sourceline}",
                unit.get("id", ""),
                src,
                text,
                verdict,
                " ".join(notes),
                confirmed=not {"new", "needs-translation", "initial"} & set(states),
            )
