"""HTML as a document: a row for each block of text."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import webencodings
from lxml import etree

from bitextile.formats.compression import reading
from bitextile.formats.limits import check_markup
from bitextile.formats.lines import blocks
from bitextile.formats.rows import ReadOptions, framed, schema
from bitextile.text.languages import Language

_BLOCKS = set(
    """address article aside blockquote body button caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section
    summary table td th tr ul""".split()  # noqa: SIM905
)
_HIDDEN = {"script", "style", "template", "noscript", "title", "svg", "select", "rt", "rp"}
_CHARSET = re.compile(
    rb"""<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.I
)
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# As browsers read them: GBK as its superset, and a declaration that is legible as ASCII as UTF-8.
_READ_AS = {"gbk": "gb18030", "utf-16-le": "utf-8", "utf-16-be": "utf-8"}
_NUL = "\ufdd0"  # A noncharacter stands in for NUL, which the parser would not pass on.


class _Paragraphs:
    """Receives the parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.done: list[str] = []
        self._parts: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _HIDDEN
        if tag == "br":
            self.data("\n")
        elif tag in _BLOCKS:
            self.close()

    def end(self, tag: str) -> None:
        self._hidden -= tag in _HIDDEN
        if tag in _BLOCKS:
            self.close()

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text)

    def close(self) -> None:
        if text := "".join(self._parts).strip():
            self.done.append(text)
        self._parts.clear()


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    texts = _paragraphs(path, _declared(path) or options.encoding)
    rows = ((n, text.replace(_NUL, "\0"), _NUL in text) for n, text in enumerate(texts, 1))
    return framed(rows, schema(langs))


def _paragraphs(path: Path, encoding: str) -> Iterator[str]:
    paragraphs = _Paragraphs()
    parser = etree.HTMLParser(target=paragraphs, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(b" ")  # A parser that was fed nothing cannot be closed.
    pending = 0
    for text in blocks(path, encoding):
        block = text.replace("\0", _NUL).encode()
        parser.feed(block)
        pending = 0 if paragraphs.done else pending + len(block)
        check_markup(path, pending)
        yield from paragraphs.done
        paragraphs.done.clear()
    parser.close()
    yield from paragraphs.done


def _declared(path: Path) -> str | None:
    with reading(path) as file:
        head = file.read(8192)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    label = _CHARSET.search(re.sub(rb"(?s)<!--.*?-->", b"", head))
    known = label and webencodings.lookup(label[1].decode())
    return _READ_AS.get(known.codec_info.name, known.codec_info.name) if known else None
