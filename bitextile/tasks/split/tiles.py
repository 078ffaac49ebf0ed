"""Finding, among very many texts, the few that are worth comparing with a held-out passage.

Each passage is cut into tiles of a few letters. A changed word spoils three of them at most, so a text
that nearly holds the passage holds all the others.
"""

from copy import copy
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.tasks.split.letters import joined

_SMALL, _LARGE = 8, 12  # Letters.
_LARGE_FROM = 48  # A passage this long has enough large tiles, which chance seldom finds.
# These bound the work. A tile that is found this often says little, and serves only as a passage's
# rarest one: not even that, in a template, where it would pair very many passages and texts.
_FREQUENT, _MOST_PAIRINGS = 300, 1_000_000
_BITS = 22
_BLOCK = 1 << 16  # Positions that are hashed at once, so that they stay in the processor's cache.
_MIX = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]


class Tiles:
    """The tiles of some passages, which are numbered in order, for searching one collection."""

    def __init__(self, tiles: pl.DataFrame, passages: int) -> None:
        self.all = tiles
        """Each tile's `passage`, `size` and `hash`, and its `frequency` in the collection."""
        frequency = pl.col("frequency")
        rarest = pl.struct("frequency", "hash").rank("ordinal").over("passage") == 1
        telling = tiles.filter((frequency < _FREQUENT) | rarest)
        self._telling = telling.filter(frequency * pl.len().over("hash") <= _MOST_PAIRINGS)
        self._counts = np.bincount(self._telling["passage"], minlength=passages)

    def signatures(self) -> Hashes:
        """For each passage, a hash of the tiles that it is searched by."""
        sums = np.zeros(len(self._counts), np.uint64)
        np.add.at(sums, self._telling["passage"].to_numpy(), self._telling["hash"].to_numpy())
        return sums

    def of(self, passages: pl.Series) -> Self:
        """The same, to search for only the passages with these numbers."""
        some = copy(self)
        some._telling = self._telling.filter(pl.col("passage").is_in(passages.implode()))
        return some

    def shared(self, texts: pl.Series) -> pl.DataFrame:
        """Each `text` and `passage` that share tiles: how many are `found`, and how many `lacking`."""
        hits = _found(texts, self._telling).unique().join(self._telling, on="hash")
        both = (hits["text"].cast(pl.UInt64) * 2**32 + hits["passage"]).to_numpy()
        both, found = np.unique(both, return_counts=True)
        rows, passages = (both >> 32).astype(np.uint32), both.astype(np.uint32)
        lacking = self._counts[passages] - found
        return pl.DataFrame({"text": rows, "passage": passages, "found": found, "lacking": lacking})


def count(texts: pl.Series, tiles: pl.DataFrame) -> pl.DataFrame:
    """The `hash` and `frequency` of those of some tiles that occur in some texts."""
    return _found(texts, tiles).group_by("hash").agg(frequency=pl.len().cast(pl.Int64))


def cut(passages: pl.Series) -> pl.DataFrame:
    """The `passage`, `size` and `hash` of each tile. They are spread from its start to its end."""
    data, starts = joined(passages, padding=_LARGE)
    length, size = pl.col("length"), pl.col("size")
    number = (length // size).clip(2)
    tiles = (
        pl.DataFrame({"start": starts[:-1], "length": np.diff(starts)})
        .with_row_index("passage")
        .with_columns(size=pl.when(length < _LARGE_FROM).then(_SMALL).otherwise(_LARGE))
        .filter(length > size)
        .with_columns(tile=pl.int_ranges(number))
        .explode("tile")
        .with_columns(place=pl.col("start") + pl.col("tile") * (length - size) // (number - 1))
    )
    small, large = (_hashes(data, n, tiles["place"].to_numpy()) for n in (_SMALL, _LARGE))
    hashes = np.where(tiles["size"].to_numpy() == _SMALL, small, large)
    return tiles.select("passage", "size", hash=hashes).unique()


def _found(texts: pl.Series, tiles: pl.DataFrame) -> pl.DataFrame:
    """The number of a `text` and the `hash` of a tile, for each place where one may stand."""
    data, starts = joined(texts, padding=_LARGE)
    found = [pl.DataFrame(schema={"text": pl.Int64, "hash": pl.UInt64})]
    for (size,), alike in tiles.partition_by("size", as_dict=True).items():
        wanted = np.zeros(1 << _BITS, bool)
        wanted[_slots(alike["hash"].to_numpy())] = True
        blocks = [np.empty(0, np.intp)]
        for start in range(0, starts[-1], _BLOCK):
            hashes = _hashes(data, size, slice(start, min(start + _BLOCK, starts[-1])))
            blocks.append(start + np.flatnonzero(wanted.take(_slots(hashes))))
        places = np.concatenate(blocks)
        rows = np.repeat(np.arange(len(texts)), np.diff(places.searchsorted(starts)))
        hits = pl.DataFrame({"text": rows, "hash": _hashes(data, size, places)})
        found.append(
            hits.filter(places + size <= starts[rows + 1]).join(alike, on="hash", how="semi")
        )
    return pl.concat(found)


def _hashes(data: NDArray[np.uint8], size: int, places: slice | NDArray[np.intp]) -> Hashes:
    """A hash of the 8 to 16 bytes from each of some positions."""
    words: Hashes = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    hashes = words[places] * _MIX
    if size > 8:
        hashes += words[size - 8 :][places]
        hashes *= _MIX
    return hashes


def _slots(hashes: Hashes) -> NDArray[np.int64]:
    return (hashes >> np.uint64(64 - _BITS)).view(np.int64)
