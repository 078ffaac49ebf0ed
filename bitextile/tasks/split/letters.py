"""Texts as bytes that each stand for about one letter of English, whatever the script.

That gives one meaning to a length, and lets NumPy compare stretches of millions of texts at once.
"""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from bitextile.text.hashing import hashed
from bitextile.text.keys import skeleton

# In UTF-8 a letter of an alphabet is told by its last byte. Kana and Hangul say about twice as
# much and keep two bytes, and a Chinese character keeps its three.
_KEPT = np.ones(256, bool)
_KEPT[0xC0:0xE4] = _KEPT[0xEA:0xEE] = False
_FIRST_ALPHABET, _ALPHABETS = 0xE0, 3  # The first bytes of the alphabets that take three.


def with_letters(texts: pl.DataFrame) -> pl.DataFrame:
    """Add each cleaned `text`'s `key`, and its `letters`, of which it has `length`."""
    spelled = texts.select(skeleton(pl.col("text"))).to_series()
    letters = _narrowed(spelled.cast(pl.Binary))
    return texts.with_columns(
        key=hashed(pl.lit(spelled)), letters=letters, length=letters.bin.size()
    )


def joined(texts: pl.Series, padding: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The bytes of some texts end to end, and where each text starts, with the end of the last."""
    array = texts.rechunk().to_arrow().cast(pa.large_binary())
    _, offsets, data = array.buffers()
    starts = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    used = np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
    return np.pad(used, (0, padding)), starts - starts[0]


def _narrowed(texts: pl.Series) -> pl.Series:
    data, starts = joined(texts)
    if data.max(initial=0) < 0x80:
        return texts
    kept = _KEPT.take(data)
    kept[1:] &= data[:-1] - np.uint8(_FIRST_ALPHABET) >= _ALPHABETS
    places = np.flatnonzero(kept)
    buffers = [None, pa.py_buffer(places.searchsorted(starts)), pa.py_buffer(data.take(places))]
    return pl.Series(pa.Array.from_buffers(pa.large_binary(), len(texts), buffers))
