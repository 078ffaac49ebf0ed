"""Plain text: a row for each line."""

import codecs
import io
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.compression import reading
from bitextile.formats.limits import MAX_LINE, check_lengths
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import Language

_BLOCK = 4 * MAX_LINE

# No text holds NUL, so it can mark the place of bytes that do not decode.
codecs.register_error("bitextile.nul", lambda error: ("\0", getattr(error, "end", 0)))


def blocks(path: Path, encoding: str) -> Iterator[str]:
    """A file's text in pieces, without its byte-order mark."""
    line = 1
    with (
        reading(path) as file,
        io.TextIOWrapper(file, encoding, "bitextile.nul", newline="\n") as text,
    ):
        try:
            block = text.read(_BLOCK).removeprefix("\ufeff")
            while block:
                good, bad, _ = block.partition("\0")
                line += good.count("\n")
                if bad:
                    raise UnicodeError
                yield block
                block = text.read(_BLOCK)
        except UnicodeError:
            raise InputError(
                f"{path}, line {line:,}, is not {encoding} text, or holds a NUL.\n"
                "Save it as UTF-8, or name its `encoding`, such as gb18030 or utf-16. "
                "In a workspace, it can have a source of its own for that."
            ) from None


def lines(path: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """`line` and `text`. Only a line feed ends a line, so that aligned files stay aligned.

    The exception is a file that has none, where a carriage return does.
    """
    first, rest, end = 1, "", ""
    for block, more in pairwise(chain(blocks(path, options.encoding), [""])):
        end = end or ("\n" if "\n" in block else "\r")
        texts = pl.Series([rest + block]).str.split(end).explode()
        numbers = pl.int_range(first, first + len(texts))
        rows = check_lengths(path, pl.select(line=numbers, text=texts.str.strip_suffix("\r")))
        first, rest = first + len(texts) - 1, texts[-1]
        yield rows if rest and not more else rows.head(-1)


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return (rows.with_columns(malformed=False) for rows in lines(path, options))


def write_lines(file: IO[bytes], texts: pl.Series) -> None:
    file.write((texts + "\n").str.join().item().encode())
