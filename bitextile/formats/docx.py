"""Word documents: a row for each paragraph of the body, with tracked changes accepted."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import xml
from bitextile.formats.compression import archive
from bitextile.formats.rows import ReadOptions, framed, schema
from bitextile.text.languages import Language

_BODY = re.compile(r"word/document\d*\.xml")
# Deleted and moved text, a second copy for old programs, pronunciation guides, and tab stops.
_HIDDEN = {"del", "moveFrom", "Fallback", "rt", "pPr"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return framed(_paragraphs(path), schema(langs))


def _paragraphs(path: Path) -> Iterator[tuple[int, str, bool]]:
    with archive(path) as members:
        body = next(filter(_BODY.fullmatch, members.namelist()), None)
        if body is None:
            raise InputError(f"{path} is not a Word document.\nCheck its extension.")
        with members.open(body) as file:
            for number, paragraph in enumerate(xml.elements(path, file, "document", "p"), 1):
                shown = _HIDDEN.isdisjoint(map(xml.name, paragraph.iterancestors()))
                if shown and (text := _text(paragraph)).strip():
                    yield number, text, False


def _text(element: xml.Element) -> str:
    name = xml.name(element)
    if name == "t":
        return element.text or ""
    return "" if name in _HIDDEN else _CHARACTERS.get(name) or "".join(map(_text, element))
