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
    """Split both sides into lower-case words without punctuation, as a lexicon lists them."""

    def split(texts: pl.Series, lang: Language) -> pl.Series:
        if lang.spaced or lang.words == "characters":
            return plain_words(texts, lang)
        return words(texts.str.to_lowercase(), lang).list.filter(pl.element().str.contains(r"\w"))

    return split(pairs["src"], langs[0]), split(pairs["tgt"], langs[1])


def _nearness(place: Floats, words: Counts) -> Floats:
    """The diagonal prior's normaliser over a sentence of `words` words: two geometric series."""
    step, before = _TENSION / words, np.floor(place * words + 0.5)
    gap = _TENSION * place - step * (before - 0.5)
    left = np.exp(-gap) * np.expm1(-step * before)
    return (left + np.exp(gap - step) * np.expm1(-step * (words - before))) / np.expm1(-step)


def _slots(keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    """The keys' low bits. A cell's key is a sum, so its slot is the sum of its words' slots."""
    return (keys % _SLOTS).astype(np.int32)


@dataclass(frozen=True)
class _Cells:
    """Every source word of each pair against every target word."""

    words: tuple[NDArray[np.uint64], ...]
    """Each side's stems, end to end."""
    lengths: tuple[Counts, ...]
    rows: Counts
    places: tuple[Counts, ...]
    """For each side, each cell's word's position in its sentence."""
    at: tuple[Counts, ...]
    """For each side, each cell's word's index in `words`."""

    @classmethod
    def of(cls, src: pl.Series, tgt: pl.Series, sieve: NDArray[np.bool_] | None = None) -> Self:
        """Build the cells. A `sieve` of slots skips the word pairs that the model does not have."""
        m, n = (side.list.len().to_numpy().astype(np.int64) for side in (src, tgt))
        a, b = (
            side.explode().drop_nulls().str.to_lowercase().str.head(_STEM).hash().to_numpy()
            for side in (src, tgt)
        )
        a, starts, owners = a * _MIXER, (m.cumsum() - m, n.cumsum() - n), numbered(m)[0]
        widths = (n * (np.maximum(m, n) <= LONGEST))[owners]
        src_at = np.repeat(np.arange(len(a), dtype=np.int32), widths)
        tgt_at = np.repeat((starts[1][owners] - widths.cumsum() + widths).astype(np.int32), widths)
        tgt_at += np.arange(len(tgt_at), dtype=np.int32)
        if sieve is not None:
            slots = np.repeat(_slots(a), widths) + _slots(b).take(tgt_at)
            passed = np.flatnonzero(sieve.take(slots))
            src_at, tgt_at = src_at[passed], tgt_at[passed]
        at, rows = (src_at.astype(np.int64), tgt_at.astype(np.int64)), owners[src_at]
        return cls((a, b), (m, n), rows, (at[0] - starts[0][rows], at[1] - starts[1][rows]), at)

    def keys(self) -> NDArray[np.uint64]:
        return self.words[0][self.at[0]] + self.words[1][self.at[1]]

    def priors(self) -> list[Floats]:
        """For each side, each cell's prior probability of a link, from positions alone."""
        places, totals = [], []
        for lengths, other_lengths, at in zip(
            self.lengths, self.lengths[::-1], self.at, strict=True
        ):
            rows, number = numbered(lengths)
            place = (number + 0.5) / lengths[rows]
            places.append(place[at])
            totals.append(_nearness(place, other_lengths[rows].clip(1))[at])
        near = (1 - _NULL) * np.exp(-_TENSION * np.abs(places[0] - places[1]))
        return [near / total for total in totals]

    def posteriors(
        self, priors: list[Floats], given: list[Floats], nulls: list[Floats]
    ) -> list[Floats]:
        joint = [prior * lexical for prior, lexical in zip(priors, given, strict=True)]
        return [
            scores / (np.bincount(at, scores, len(null)) + _NULL * null)[at]
            for scores, at, null in zip(joint, self.at, nulls, strict=True)
        ]


@dataclass(frozen=True)
class Aligner:
    pairs: pl.DataFrame
    """For each `key` of two words: each one's probability given the other, and their `count`."""
    shares: list[pl.DataFrame]
    """For each side, each `word`'s `share` of its text."""

    @classmethod
    def fit(cls, src: pl.Series, tgt: pl.Series) -> Self:
        """Fit by expectation maximisation on lists of words, sampling the pairs if they are many."""
        size = (src.list.len().cast(pl.Int64) * tgt.list.len()).clip(0, LONGEST**2).sum()
        step = int(size) // MOST_CELLS + 1
        cells = _Cells.of(src.gather_every(step), tgt.gather_every(step))
        keys, first, pair = np.unique(cells.keys(), return_index=True, return_inverse=True)
        vocabularies = [
            np.unique(stems, return_inverse=True, return_counts=True) for stems in cells.words
        ]
        owners = [vocab[1][at[first]] for vocab, at in zip(vocabularies, cells.at, strict=True)]
        shares = [vocab[2] / max(len(vocab[1]), 1) for vocab in vocabularies]
        nulls = [share[vocab[1]] for share, vocab in zip(shares, vocabularies, strict=True)]
        # Names and numbers are often written the same.
        same = cells.words[0][cells.at[0][first]] == cells.words[1][cells.at[1][first]] * _MIXER
        priors, tables = cells.priors(), [np.where(same, 1, 0.01)] * 2
        for iteration in range(_ITERATIONS):
            posteriors = cells.posteriors(priors, [table[pair] for table in tables], nulls)
            if iteration >= _APART:
                posteriors = [posteriors[0] * posteriors[1]] * 2
            counts = [np.bincount(pair, side, len(keys)) for side in posteriors]
            tables = [
                (count + same) / (np.bincount(condition, count + same) + _SMOOTHING)[condition]
                for count, condition in zip(counts, owners[::-1], strict=True)
            ]
        pairs = pl.DataFrame({"key": keys, "src": tables[0], "tgt": tables[1], "count": counts[0]})
        known = [
            pl.DataFrame({"word": vocab[0], "share": share})
            for vocab, share in zip(vocabularies, shares, strict=True)
        ]
        return cls(pairs.filter(pl.max_horizontal("src", "tgt") > 1e-7), known)

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Marks the slots of known word pairs, which rules out nine cells in ten."""
        sieve = np.zeros(_SLOTS, bool)
        sieve[_slots(self.pairs["key"].to_numpy())] = True
        return np.tile(sieve, 2)

    def links(self, src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
        """Each link's `row`, its word positions `i` and `j`, and its word pair's training `count`."""
        cells = _Cells.of(src, tgt, self._sieve)
        known = (
            pl.DataFrame({"key": cells.keys()})
            .join(self.pairs, on="key", how="left", maintain_order="left")
            .fill_null(0)
        )
        nulls = [
            pl.Series(stems)
            .replace_strict(
                unigrams["word"], unigrams["share"], default=1e-6, return_dtype=pl.Float64
            )
            .to_numpy()
            for stems, unigrams in zip(cells.words, self.shares, strict=True)
        ]
        a, b = cells.posteriors(
            cells.priors(), [known["src"].to_numpy(), known["tgt"].to_numpy()], nulls
        )
        candidates = pl.DataFrame(
            {"row": cells.rows, "i": cells.places[0], "j": cells.places[1], "count": known["count"]}
        )
        return candidates.filter(pl.Series(np.sqrt(a * b) > _LINKED))

    def coverage(self, src: pl.Series, tgt: pl.Series) -> Floats:
        """The share of each pair's words that have a link which other pairs support.

        Without that condition, rare words would explain any pair that the model was fitted on.
        """
        links = self.links(src, tgt).filter(pl.col("count") > 1.2)
        linked = sum(
            np.bincount(links.unique(["row", side])["row"].to_numpy(), minlength=len(src))
            for side in "ij"
        )
        return linked / (src.list.len() + tgt.list.len()).to_numpy().clip(1)
