"""Plain text: a row for each line."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.compression import reading
from bitextile.formats.limits import MAX_LINE, check_lengths
from bitextile.formats.rows import ReadOptions, has_nul
from bitextile.schemas.frames import prefetched
from bitextile.text.languages import Language

_BLOCK = 4 * MAX_LINE

# No decoded text holds half a surrogate pair, so one can mark the bytes that do not decode.
_UNDECODED = "\ud800"
codecs.register_error("bitextile.mark", lambda error: (_UNDECODED, getattr(error, "end", 0)))

# A line without control characters. In UTF-16, a NUL may follow its line feed.
_CLEAN_LINE = re.compile(r"(?<![^\r\n])[^\x00-\x08\n\r\x0e-\x1a\x1c-\x1f]++(?:[\r\n](?!\x00)|\Z)")
_WORDS = re.compile(r"[a-z]{2}[ \t,][A-Za-z][a-z]|[^\x00-\x7f]{2}|[^\x00-\u07ff]")


def blocks(path: Path, encoding: str) -> Iterator[str]:
    """Decode a file in blocks, without its byte-order mark. The text may hold stray NULs."""
    line = 1
    with (
        reading(path) as file,
        io.TextIOWrapper(file, encoding, "bitextile.mark", newline="\n") as text,
    ):
        try:
            block = text.read(_BLOCK).removeprefix("\ufeff")
            if _is_binary(block):
                block = block.replace("\0", _UNDECODED)
            while block:
                good, bad, _ = block.partition(_UNDECODED)
                line += good.count("\n")
                if bad:
                    raise UnicodeError
                yield block
                block = text.read(_BLOCK)
        except UnicodeError:
            raise InputError(
                f"{path}, line {line:,}, is not {encoding} text.\n"
                "Save it as UTF-8, or name its `encoding`, such as gb18030 or utf-16. "
                "In a workspace, it can have a source of its own for that."
            ) from None


def _is_binary(start: str) -> bool:
    """Whether a file's first block is full of NULs, as UTF-16 is, and has not just a few strays."""
    if "\0" not in start:
        return False
    clean = _CLEAN_LINE.findall(start)
    damaged = sum("\0" in line for line in re.split("[\r\n]", start))
    if _WORDS.search("\n".join(clean)):
        return len(clean) < damaged
    # A few characters of Chinese in UTF-16 can pass for lines of ASCII, but hardly for words.
    return len(clean) <= damaged or start.endswith(("\n\0", "\0\n"))


def lines(path: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """`line` and `text`. Only a line feed ends a line, so that aligned files stay aligned.

    The exception is a file that has none, where a carriage return does.
    """
    first, rest, end = 1, "", ""
    decoded = prefetched(pl.Series([block]) for block in blocks(path, options.encoding))
    for block, more in pairwise(chain(decoded, [pl.Series()])):
        end = end or ("\n" if block.str.contains("\n", literal=True).item() else "\r")
        texts = (rest + block).str.split(end).explode()
        numbers = pl.int_range(first, first + len(texts))
        rows = check_lengths(path, pl.select(line=numbers, text=texts.str.strip_suffix("\r")))
        first, rest = first + len(texts) - 1, texts[-1]
        yield rows if rest and more.is_empty() else rows.head(-1)


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return (rows.with_columns(malformed=has_nul("text")) for rows in lines(path, options))


def write_lines(file: IO[bytes], texts: pl.Series) -> None:
    file.write((texts + "\n").str.join().item().encode())
