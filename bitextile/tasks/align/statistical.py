"""Word links from the pairs alone: IBM model 2 with fast_align's diagonal (Dyer et al. 2013).

Both directions are trained to agree (Liang et al. 2006), which matters most when data is scarce.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.tasks.noise.words import Counts, numbered
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import plain_words, words

Floats = NDArray[np.float64]

MOST_CELLS = 8_000_000
"""The pairs of words that a model is fitted on, which bounds its memory."""
LONGEST = 300
"""In words. A longer pair gets no links."""

_STEM = 5  # Words are told apart by this many letters, so that their forms share counts.
_TENSION, _NULL = 4.0, 0.08
_ITERATIONS, _APART = 8, 2
_SMOOTHING, _LINKED = 3, 0.5
_MIXER, _SLOTS = np.uint64(0x9E3779B97F4A7C15), 1 << 20


def divided(pairs: pl.DataFrame, langs: LanguagePair) -> tuple[pl.Series, pl.Series]:
    """Each side's words as a lexicon spells them."""

    def own(texts: pl.Series, lang: Language) -> pl.Series:
        if lang.spaced or lang.words == "characters":
            return plain_words(texts, lang)
        return words(texts.str.to_lowercase(), lang).list.filter(pl.element().str.contains(r"\w"))

    return own(pairs["src"], langs[0]), own(pairs["tgt"], langs[1])


def _nearness(place: Floats, words: Counts) -> Floats:
    """The sum of the diagonal's weights from a place to so many words: two geometric series."""
    step, before = _TENSION / words, np.floor(place * words + 0.5)
    gap = _TENSION * place - step * (before - 0.5)
    left = np.exp(-gap) * np.expm1(-step * before)
    return (left + np.exp(gap - step) * np.expm1(-step * (words - before))) / np.expm1(-step)


def _slots(keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Their low bits. Those of a cell's key are its words' added up, less any carry."""
    return (keys % _SLOTS).astype(np.int32)


@dataclass(frozen=True)
class _Cells:
    """Every source word of each pair against every target word."""

    words: tuple[NDArray[np.uint64], ...]
    """Each side's stems, end to end."""
    lengths: tuple[Counts, ...]
    rows: Counts
    places: tuple[Counts, ...]
    """In its own sentence."""
    at: tuple[Counts, ...]
    """In `words`."""

    @classmethod
    def of(cls, src: pl.Series, tgt: pl.Series, sieve: NDArray[np.bool_] | None = None) -> Self:
        """With a `sieve`, only the cells whose keys may be among those that it was made from."""
        m, n = (side.list.len().to_numpy().astype(np.int64) for side in (src, tgt))
        a, b = (
            side.explode().drop_nulls().str.to_lowercase().str.head(_STEM).hash().to_numpy()
            for side in (src, tgt)
        )
        a, starts, owners = a * _MIXER, (m.cumsum() - m, n.cumsum() - n), numbered(m)[0]
        widths = (n * (np.maximum(m, n) <= LONGEST))[owners]
        here = np.repeat(np.arange(len(a), dtype=np.int32), widths)
        there = np.repeat((starts[1][owners] - widths.cumsum() + widths).astype(np.int32), widths)
        there += np.arange(len(there), dtype=np.int32)
        if sieve is not None:
            slots = np.repeat(_slots(a), widths) + _slots(b).take(there)
            passed = np.flatnonzero(sieve.take(slots))
            here, there = here[passed], there[passed]
        at, rows = (here.astype(np.int64), there.astype(np.int64)), owners[here]
        return cls((a, b), (m, n), rows, (at[0] - starts[0][rows], at[1] - starts[1][rows]), at)

    def keys(self) -> NDArray[np.uint64]:
        return self.words[0][self.at[0]] + self.words[1][self.at[1]]

    def priors(self) -> list[Floats]:
        """For each side, how likely its word is to come from each of the other's, by place alone."""
        places, totals = [], []
        for own, other, at in zip(self.lengths, self.lengths[::-1], self.at, strict=True):
            rows, number = numbered(own)
            place = (number + 0.5) / own[rows]
            places.append(place[at])
            totals.append(_nearness(place, other[rows].clip(1))[at])
        near = (1 - _NULL) * np.exp(-_TENSION * np.abs(places[0] - places[1]))
        return [near / total for total in totals]

    def posteriors(
        self, priors: list[Floats], given: list[Floats], nulls: list[Floats]
    ) -> list[Floats]:
        joint = [prior * own for prior, own in zip(priors, given, strict=True)]
        return [
            own / (np.bincount(at, own, len(null)) + _NULL * null)[at]
            for own, at, null in zip(joint, self.at, nulls, strict=True)
        ]


@dataclass(frozen=True)
class Aligner:
    pairs: pl.DataFrame
    """For each `key` of two words: the chance of each given the other, and its expected `count`."""
    shares: list[pl.DataFrame]
    """For each side, each `word`'s `share` of its text."""

    @classmethod
    def fit(cls, src: pl.Series, tgt: pl.Series) -> Self:
        """From lists of words. Of too many pairs, an even sample is taken."""
        size = (src.list.len().cast(pl.Int64) * tgt.list.len()).clip(0, LONGEST**2).sum()
        step = int(size) // MOST_CELLS + 1
        cells = _Cells.of(src.gather_every(step), tgt.gather_every(step))
        keys, first, pair = np.unique(cells.keys(), return_index=True, return_inverse=True)
        kinds = [np.unique(stems, return_inverse=True, return_counts=True) for stems in cells.words]
        owners = [kind[1][at[first]] for kind, at in zip(kinds, cells.at, strict=True)]
        shares = [kind[2] / max(len(kind[1]), 1) for kind in kinds]
        nulls = [share[kind[1]] for share, kind in zip(shares, kinds, strict=True)]
        # Names and numbers are often written the same.
        same = cells.words[0][cells.at[0][first]] == cells.words[1][cells.at[1][first]] * _MIXER
        priors, tables = cells.priors(), [np.where(same, 1, 0.01)] * 2
        for iteration in range(_ITERATIONS):
            found = cells.posteriors(priors, [table[pair] for table in tables], nulls)
            if iteration >= _APART:
                found = [found[0] * found[1]] * 2
            counts = [np.bincount(pair, own, len(keys)) for own in found]
            tables = [
                (own + same) / (np.bincount(giver, own + same) + _SMOOTHING)[giver]
                for own, giver in zip(counts, owners[::-1], strict=True)
            ]
        pairs = pl.DataFrame({"key": keys, "src": tables[0], "tgt": tables[1], "count": counts[0]})
        known = [
            pl.DataFrame({"word": kind[0], "share": share})
            for kind, share in zip(kinds, shares, strict=True)
        ]
        return cls(pairs.filter(pl.max_horizontal("src", "tgt") > 1e-7), known)

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Nine cells in ten are of two words that the model never links."""
        sieve = np.zeros(_SLOTS, bool)
        sieve[_slots(self.pairs["key"].to_numpy())] = True
        return np.tile(sieve, 2)

    def links(self, src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
        """Each link's `row`, its words' places `i` and `j`, and the `count` of its like in the fit."""
        cells = _Cells.of(src, tgt, self._sieve)
        known = (
            pl.DataFrame({"key": cells.keys()})
            .join(self.pairs, on="key", how="left", maintain_order="left")
            .fill_null(0)
        )
        nulls = [
            pl.Series(stems)
            .replace_strict(own["word"], own["share"], default=1e-6, return_dtype=pl.Float64)
            .to_numpy()
            for stems, own in zip(cells.words, self.shares, strict=True)
        ]
        a, b = cells.posteriors(
            cells.priors(), [known["src"].to_numpy(), known["tgt"].to_numpy()], nulls
        )
        found = pl.DataFrame(
            {"row": cells.rows, "i": cells.places[0], "j": cells.places[1], "count": known["count"]}
        )
        return found.filter(pl.Series(np.sqrt(a * b) > _LINKED))

    def coverage(self, src: pl.Series, tgt: pl.Series) -> Floats:
        """The share of each pair's words that have a link which other pairs bear out.

        Left to itself, a model would explain any pair that it was fitted on by its rare words.
        """
        links = self.links(src, tgt).filter(pl.col("count") > 1.2)
        linked = sum(
            np.bincount(links.unique(["row", side])["row"].to_numpy(), minlength=len(src))
            for side in "ij"
        )
        return linked / (src.list.len() + tgt.list.len()).to_numpy().clip(1)
