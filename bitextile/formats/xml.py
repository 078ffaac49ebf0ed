"""XML, streamed. It follows its own declaration of encoding, and loads no DTD or external entity."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from lxml import etree

from bitextile.errors import InputError
from bitextile.formats.limits import check_markup, too_long

Element = etree._Element

# In TMX and XLIFF these hold the original document's markup, not text.
_CODE = {"bpt", "ept", "it", "ph", "ut"}
_LINE_BREAKS = {"lb", "xlf:lb", "pb", "xlf:pb"}
# Code that parts the words on either side of it.
_SPACING = re.compile(
    r"(?i)</?(?:br|p|div|li|td|tab)\b|&(?:nbsp|#160|#xa0);|\\(?:[nt]|line|tab|par)\b|^\s+$"
)


class _Metered:
    """Counts what the parser has been fed since it last gave an element."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._path, self._file, self.pending = path, file, 0

    def read(self, size: int) -> bytes:
        check_markup(self._path, self.pending)
        data = self._file.read(size)
        self.pending += len(data)
        return data


def elements(path: Path, file: IO[bytes], root: str, *names: str) -> Iterator[Element]:
    """Each element with one of these names, in any namespace. It is freed when the next is taken."""
    metered = _Metered(path, file)
    events = etree.iterparse(
        metered,
        tag=[f"{{*}}{wanted}" for wanted in names],
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in events:
            metered.pending = 0
            yield element
            element.clear(keep_tail=True)
            for holder in (element, *element.iterancestors()):
                # Text before a paragraph that lies inside another has yet to be read.
                if next(holder.iterancestors(element.tag), None) is None:
                    while holder.getprevious() is not None:
                        del holder.getparent()[0]
    except etree.XMLSyntaxError as error:
        if "Text node too long" in error.msg:  # libxml2 stops at 10 MB.
            raise too_long(path, error.lineno or 1) from error
        faults = events.error_log.filter_from_errors()
        # Editors repeat an xml:id. That is reported once the whole file is read, and harms no text.
        if faults and all(fault.type_name == "DTD_ID_REDEFINED" for fault in faults):
            return
        raise InputError(
            f"{path} is not well-formed XML: {error.msg}\n"
            "Repair it, or export it again. External entities are never loaded."
        ) from error
    if (actual := name(events.root)) != root:
        raise InputError(f"{path} holds <{actual}>, not <{root}>.\nCheck its extension.")


def name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def segment(element: Element | None) -> str | None:
    """The text of a TMX or XLIFF segment, without the code of its inline tags."""
    if element is None:
        return None
    parts = [element.text or ""]
    for child in element:
        if _is_space(child):
            parts.append("\n")
        elif name(child) not in _CODE and child.get("mtype") != "x-sdl-deleted":
            parts.append(segment(child) or "")
        parts.append(child.tail or "")
    return "".join(parts)


def _is_space(code: Element) -> bool:
    if _LINE_BREAKS.intersection(map(code.get, ("type", "ctype", "subType"))):
        return True
    if name(code) == "cp":  # Only characters that XML forbids are written so. These are spaces.
        return (code.get("hex") or "").lstrip("0").upper() in ("B", "C")
    meanings = code.get("equiv-text"), code.get("equiv"), name(code) in _CODE and code.text
    return any(meaning and _SPACING.search(meaning) for meaning in meanings)
