"""The words of many texts in one flat array, with random draws seeded by each text."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from bitextile.text.hashing import hashed
from bitextile.text.languages import Language
from bitextile.text.words import segmented

MASK, SEPARATOR = "<mask>", "<sep>"

_SPACES = pl.Series(["", " "])

Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]
Seeds = NDArray[np.uint64]


def seeds(names: pl.Series, *salt: object) -> Seeds:
    """A seed for each text, so that its noise depends on neither its batch nor its worker."""
    return pl.select(hashed(pl.lit(f"{salt} ") + names)).to_series().to_numpy()


def uniform(seeds: Seeds, purpose: str, places: Counts | None = None) -> NDArray[np.float64]:
    """A number in [0, 1) for each seed and place, by SplitMix64."""
    x = seeds + np.uint64(xxhash.xxh3_64_intdigest(purpose.encode()))
    if places is not None:
        x = x + places.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((x ^ (x >> np.uint64(31))) >> np.uint64(11)) / 2**53


def rounded(values: NDArray[np.floating], seeds: Seeds, purpose: str) -> Counts:
    """Round stochastically, which keeps the mean."""
    return (values + uniform(seeds, purpose)).astype(np.int64)


def numbered(counts: Counts) -> tuple[Counts, Counts]:
    """Expand counts into each item's row and position: [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]


def bare(words: pl.Series) -> pl.Series:
    """Lower-case words, and strip the punctuation and symbols around them."""
    return words.str.to_lowercase().str.replace_all(r"^[\p{P}\p{S}]+|[\p{P}\p{S}]+$", "")


def listed(items: pl.Series, counts: Counts) -> pl.Series:
    """Group consecutive items into lists of these lengths."""
    return pl.Series(
        pa.LargeListArray.from_arrays(np.append(0, counts.cumsum()), items.rechunk().to_arrow())
    )


@dataclass(frozen=True)
class Words:
    """A word is what stands between spaces, a Tibetan syllable, or an unspaced script's own unit."""

    words: pl.Series
    spaced: Flags
    """Whether a space follows each."""
    lengths: Counts
    seeds: Seeds

    @classmethod
    def of(cls, texts: pl.Series, lang: Language, seeds: Seeds) -> Self:
        by_spaces = lang.spaced and lang.words != "syllables"
        lists = texts.str.split(" ") if by_spaces else segmented(texts, lang)
        lengths, words = lists.list.len().to_numpy().astype(np.int64), lists.explode().drop_nulls()
        if by_spaces:
            return cls(words, np.ones(len(words), bool), lengths, seeds)
        return cls(words.str.strip_suffix(" "), words.str.ends_with(" ").to_numpy(), lengths, seeds)

    @cached_property
    def rows(self) -> Counts:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def starts(self) -> Counts:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def plain(self) -> pl.Series:
        """Each word as a lexicon spells it."""
        distinct = self.words.unique()
        return self.words.replace_strict(distinct, bare(distinct), return_dtype=pl.String)

    def merged(self, phrases: pl.Series, longest: int) -> Self:
        """Merge each run of up to `longest` words that spells one of `phrases` into one word."""
        text = self
        for count in range(longest, 1, -1):
            words, runs = text.words + _SPACES.gather(text.spaced.astype(np.uint32)), text.words
            for _ in range(count - 1):
                runs = words + runs.shift(-1)
            inside = np.arange(len(words)) + count <= (text.starts + text.lengths)[text.rows]
            starts = np.flatnonzero(
                inside & bare(runs).is_in(phrases.implode()).fill_null(False).to_numpy()
            )
            starts = starts[np.diff(starts, prepend=-count) >= count]
            rest = text.flags((starts[:, None] + np.arange(1, count)).ravel())
            spaced = text.spaced.copy()
            spaced[starts] = spaced[starts + count - 1]
            text = replace(
                text.replaced(text.flags(starts), runs.gather(starts)), spaced=spaced
            ).only(~rest)
        return text

    def chance(self, purpose: str) -> NDArray[np.float64]:
        """A number in [0, 1) for each word."""
        return uniform(
            self.seeds[self.rows], purpose, np.arange(len(self.rows)) - self.starts[self.rows]
        )

    def count(self, flags: Flags) -> Counts:
        return np.bincount(self.rows[flags], minlength=len(self.lengths))

    def some(self, counts: Counts, purpose: str, among: Flags | None = None) -> Flags:
        """Flag `counts` random words of each text, drawn only from `among` if it is given."""
        offered = np.arange(len(self.rows)) if among is None else np.flatnonzero(among)
        rows = self.rows[offered]
        order = (rows + self.chance(purpose)[offered]).argsort(kind="stable")
        places = np.arange(len(rows)) - rows.searchsorted(np.arange(len(counts)))[rows]
        return self.flags(offered[order[places < counts[rows]]])

    def flags(self, places: Counts) -> Flags:
        flags = np.zeros(len(self.rows), bool)
        flags[places] = True
        return flags

    def replaced(self, where: Flags, new: pl.Series | str) -> Self:
        """Replace the flagged words with one string, or with a series of one word for each."""
        words = self.words.clone()
        if where.any():
            words = words.scatter(np.flatnonzero(where), new)
        return replace(self, words=words)

    def set_apart(self, where: Flags) -> Self:
        """Put a space on both sides of the flagged words."""
        return replace(self, spaced=self.spaced | where | np.append(where[1:], False)[: len(where)])

    def only(self, kept: Flags) -> Self:
        """Keep the flagged words. Each inherits the space after the words dropped behind it."""
        places = np.flatnonzero(kept)
        ends = np.minimum(
            np.append(places[1:], len(kept))[: len(places)],
            (self.starts + self.lengths)[self.rows[places]],
        )
        return type(self)(
            self.words.gather(places),
            self.spaced[places] | self.spaced[ends - 1],
            self.count(kept),
            self.seeds,
        )

    def joined(self) -> pl.Series:
        if self.spaced.all():
            return listed(self.words, self.lengths).list.join(" ")
        words = self.words + _SPACES.gather(self.spaced.astype(np.uint32))
        return listed(words, self.lengths).list.join("").str.strip_suffix(" ")
