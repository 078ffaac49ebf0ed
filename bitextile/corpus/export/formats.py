"""The formats that an export can have, by the name that `--format` takes."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from bitextile.formats import WRITERS
from bitextile.text.languages import Language


class Format(NamedTuple):
    extensions: tuple[str, ...] = ()
    """The files that can hold it. A folder's get the first. With none, it is aligned text."""
    holds_views: bool = True
    reshape: Callable[[pl.DataFrame, Language, Language], pl.DataFrame] | None = None
    """Turns one direction's pairs into the columns to write."""


def _translation(pairs: pl.DataFrame, src: Language, tgt: Language) -> pl.DataFrame:
    """Hugging Face's layout: one column that maps each language's code to its side."""
    sides = pl.col("src").alias(src.code), pl.col("tgt").alias(tgt.code)
    return pairs.select("id", translation=pl.struct(sides))


FORMATS = {
    "text": Format(),
    **{extension[1:]: Format((extension,), extension != ".tmx") for extension in WRITERS},
    "translation": Format((".jsonl", ".parquet"), holds_views=False, reshape=_translation),
}
