"""The 1- to 4-grams of many texts, as hashes in arrays. The hashes are never stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from bitextile.text.languages import Language
from bitextile.text.words import plain_words

ORDERS = (1, 2, 3, 4)

Hashes = NDArray[np.uint64]

_MIX = np.uint64(0x9E3779B97F4A7C15)
_PART = 50_000


@dataclass(frozen=True)
class Tokens:
    """Some texts' words, end to end."""

    words: Hashes
    lengths: NDArray[np.uint32]

    @classmethod
    def of(cls, texts: pl.Series, lang: Language) -> Self:
        """All numbers are one word, since translating a new one teaches nothing."""
        words = plain_words(texts.str.replace_all(r"\d+", "0"), lang)
        return cls(words.explode().drop_nulls().hash().to_numpy(), words.list.len().to_numpy())

    def grams(self, order: int) -> tuple[Hashes, NDArray[np.uint32]]:
        """Each n-gram in order, and the row of its text."""
        rows = np.repeat(np.arange(len(self.lengths), dtype=np.uint32), self.lengths)
        count = max(len(rows) - order + 1, 0)
        hashes = self.words[:count].copy()
        for step in range(1, order):
            hashes = (hashes ^ (hashes >> np.uint64(29))) * _MIX + self.words[step : step + count]
        inside = rows[:count] == rows[order - 1 : order - 1 + count]
        return hashes[inside], rows[:count][inside]


@dataclass(frozen=True)
class Texts:
    """Texts in one language. Their words are held in parts, which bounds the memory of each step."""

    texts: pl.Series
    lang: Language

    @cached_property
    def parts(self) -> list[Tokens]:
        starts = range(0, len(self.texts) or 1, _PART)
        return [Tokens.of(self.texts.slice(start, _PART), self.lang) for start in starts]

    @cached_property
    def lengths(self) -> NDArray[np.uint32]:
        return np.concatenate([part.lengths for part in self.parts])

    def one(self, row: int) -> Tokens:
        part, at = self.parts[row // _PART], row % _PART
        start = int(part.lengths[:at].sum())
        return Tokens(part.words[start : start + int(part.lengths[at])], part.lengths[at : at + 1])

    def grams(self, order: int) -> Iterator[tuple[Hashes, NDArray[np.uint32]]]:
        for number, part in enumerate(self.parts):
            hashes, rows = part.grams(order)
            yield hashes, rows + np.uint32(number * _PART)

    def counts(self, order: int, least: int = 1) -> pl.DataFrame:
        """Each `gram` that comes at least so often, with its `count`."""
        hashes = np.concatenate([hashes for hashes, _ in self.grams(order)])
        hashes.sort()
        first = np.ones(len(hashes) + 1, bool)
        first[1:-1] = hashes[1:] != hashes[:-1]
        # A run's start is kept if the run is long enough. Most are not, and get no row.
        reach = len(hashes) - least + 1
        often = hashes[: max(reach, 0)] == hashes[least - 1 :]
        grams = hashes[: max(reach, 0)][often & first[: max(reach, 0)]]
        counts = hashes.searchsorted(grams, "right") - hashes.searchsorted(grams)
        return pl.DataFrame({"gram": grams, "count": counts.astype(np.uint32)})

    def among(self, grams: pl.Series, order: int) -> pl.Series:
        """Whether the texts hold each of some n-grams."""
        return grams.is_in(self.counts(order)["gram"].implode())

    def matrix(self, grams: pl.Series, order: int) -> "scipy.sparse.csr_array":
        """A sparse boolean matrix of which texts (rows) hold which of `grams` (columns)."""
        columns, known, blocks = grams.arg_sort().to_numpy(), grams.sort().to_numpy(), []
        for part in self.parts:
            hashes, rows = part.grams(order)
            order_by_hash = hashes.argsort()  # Searching in order stays in the processor's cache.
            hashes, rows = hashes[order_by_hash], rows[order_by_hash]
            places = known.searchsorted(hashes).clip(max=max(len(known) - 1, 0))
            present = known[places] == hashes if len(known) else np.zeros(len(hashes), bool)
            cells = rows[present].astype(np.int32), columns[places[present]].astype(np.int32)
            blocks.append(
                scipy.sparse.csr_array(
                    (np.ones(present.sum(), bool), cells), (len(part.lengths), len(known))
                )
            )
        return scipy.sparse.vstack(blocks, "csr")
