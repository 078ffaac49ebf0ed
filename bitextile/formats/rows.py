"""What every reader yields: frames of `line`, a text column per language, and `malformed`."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl
from pydantic import field_validator

from bitextile.options import Options
from bitextile.text.languages import Language


class ReadOptions(Options):
    encoding: str = "utf-8"

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            "".encode(codecs.lookup(encoding).name)
        except LookupError:
            raise ValueError(
                "not an encoding that Python knows, such as gb18030 or utf-16"
            ) from None
        return encoding


Reader = Callable[[Path, Sequence[Language], ReadOptions], Iterator[pl.DataFrame]]
Write = Callable[[pl.DataFrame], None]


def text_columns(langs: Sequence[object]) -> tuple[str, ...]:
    return ("text",) if len(langs) == 1 else ("src", "tgt")


def schema(langs: Sequence[object]) -> pl.Schema:
    texts = dict.fromkeys(text_columns(langs), pl.String())
    return pl.Schema({"line": pl.Int64(), **texts, "malformed": pl.Boolean()})
