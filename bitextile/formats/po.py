"""gettext PO: a row for each message, at the line of its msgid."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl

from bitextile.formats import columns
from bitextile.formats.labels import tag_of_code
from bitextile.formats.limits import MAX_LINE, too_long
from bitextile.formats.lines import lines
from bitextile.formats.quoting import Line, numbered
from bitextile.formats.rows import ReadOptions, framed, schema
from bitextile.text.languages import Language

_STRING = re.compile(r'(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]|\\.)*+)"')
_ESCAPES = re.compile(r"(?:\\(?:[abfnrtv\\\"]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}))+")
_STARTS = re.compile(r"#|msgctxt\b|msgid\b|$")
_MAX_ENTRY = 4 * MAX_LINE  # Two forms of two texts.


@dataclass
class _Entry:
    line: int = 0
    raw: list[str] = field(default_factory=list)
    strings: dict[str, list[str]] = field(default_factory=dict)
    size: int = 0
    fuzzy: bool = False
    broken: bool = False

    def text(self, key: str) -> str:
        return "".join(self.strings.get(key, ()))

    def pairs(self) -> list[tuple[str, str | None]]:
        """Of plural forms, those that certainly match the singular or the plural of the source."""
        singular, plural = self.text("msgid"), self.text("msgid_plural")
        forms = [self.text(key) for key in self.strings if key.startswith("msgstr")]
        # Six forms are Arabic's or Welsh's, whose first is for zero.
        sources = {1: {0: plural or singular}, 2: {0: singular, 1: plural}, 6: {1: singular}}
        chosen = sources.get(len(forms), {0: singular})
        return [(text, None if self.fuzzy else forms[at]) for at, text in chosen.items()]


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return framed(_rows(path, langs, options), schema(langs))


def _rows(
    path: Path, langs: Sequence[Language], options: ReadOptions
) -> Iterator[Sequence[object]]:
    header, sides = "", None
    for entry in _entries(path, numbered(lines(path, options)), options.encoding):
        if not (entry.broken or entry.text("msgid")):
            header = entry.text("msgstr")
            continue
        sides = sides or columns.sides(path, _codes(header, langs), langs, options)
        if entry.broken:
            yield entry.line, *("\n".join(entry.raw), None)[: len(sides)], True
        else:
            yield from ((entry.line, *(pair[i] for i in sides), False) for pair in entry.pairs())


def _codes(header: str, langs: Sequence[Language]) -> tuple[str | None, str | None]:
    """Few files declare their source language. It is English, unless a pair says otherwise."""
    fields = dict(re.findall(r"^([\w-]+): *([^\s@.]*)", header, re.MULTILINE))
    source, target = fields.get("X-Source-Language"), fields.get("Language")
    english = len(langs) < 2 or any(lang.tag == "en" for lang in langs)
    return source or ("en" if english and tag_of_code(target or "") != "en" else None), target


def _entries(path: Path, lines: Iterable[Line], encoding: str) -> Iterator[_Entry]:
    """Obsolete entries are comments, and so are passed over."""
    entry, key, translated = _Entry(), "", False
    for number, line in chain(lines, [(0, "")]):
        text = line.strip()
        if (translated and _STARTS.match(text)) or (
            entry.raw and (not number or (text.startswith("msgid ") and "msgid" in entry.strings))
        ):
            entry.broken |= not (translated and "msgid" in entry.strings)
            yield entry
            entry, key, translated = _Entry(), "", False
        if text.startswith("#~"):
            entry.fuzzy = False  # The flag was the obsolete entry's.
        elif text.startswith("#"):
            entry.fuzzy |= text.startswith("#,") and "fuzzy" in text
        elif text:
            entry.raw.append(line)
            entry.line = number if text.startswith("msgid ") else entry.line or number
            entry.size += len(line)
            if entry.size > _MAX_ENTRY:
                raise too_long(path, entry.line)
            translated |= text.startswith("msgstr")
            entry.broken |= "\0" in text
            if (match := _STRING.fullmatch(text)) and (key := match[1] or key):
                entry.strings.setdefault(key, []).append(_unescaped(match[2], encoding))
            else:
                entry.broken = True


def _unescaped(text: str, encoding: str) -> str:
    """Numeric escapes are bytes of the file's encoding."""

    def decoded(run: re.Match[str]) -> str:
        data = codecs.decode(run[0], "unicode_escape").encode("latin-1")
        return data.decode("ascii" if data.isascii() else encoding, "replace")

    return _ESCAPES.sub(decoded, text)
