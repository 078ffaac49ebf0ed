"""Random spans of words, no two of which touch."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import scipy

from bitextile.tasks.noise.words import Counts, Flags, Words, listed, numbered, rounded, uniform


@dataclass(frozen=True)
class Spans:
    text: Words
    rows: Counts
    starts: Counts
    """Indices into the flat array of words."""
    lengths: Counts

    @property
    def counts(self) -> Counts:
        return np.bincount(self.rows, minlength=len(self.text.lengths))

    @property
    def covered(self) -> Flags:
        spans, places = numbered(self.lengths)
        return self.text.flags(self.starts[spans] + places)

    def texts(self) -> pl.Series:
        """The text of each span."""
        covered, text = self.covered, self.text
        return Words(
            text.words.filter(covered), text.spaced[covered], self.lengths, text.seeds[self.rows]
        ).joined()

    def lists(self) -> pl.Series:
        return listed(self.texts(), self.counts)

    def collapsed(self, marks: pl.Series | str) -> pl.Series:
        """Replace each span with one mark. For an empty span, the mark is inserted."""
        text, empty = self.text, self.lengths == 0
        first, before = text.flags(self.starts), text.words.gather(self.starts)
        gaps = pl.Series(["", " "]).gather(text.spaced[self.starts].astype(np.uint32))
        new = pl.select(
            pl.lit(marks) + pl.when(pl.Series(empty)).then(gaps + before).otherwise(pl.lit(""))
        )
        spaced = text.spaced.copy()
        spaced[self.starts] = spaced[self.starts + (self.lengths - 1).clip(0)]
        return (
            replace(text.replaced(first, new.to_series()), spaced=spaced)
            .only(first | ~self.covered)
            .joined()
        )


def placed(text: Words, counts: Counts, lengths: Counts) -> Spans:
    """Place `counts` spans of these `lengths` at random in each text, trimming what does not fit."""
    rows, places = numbered(counts)
    # Each takes its words and one more, which parts it from the next.
    taken = (lengths + 1).cumsum() - (lengths + 1)
    before = taken - taken[np.arange(len(rows)) - places]
    fits = before < text.lengths[rows]
    rows, places, before = rows[fits], places[fits], before[fits]
    lengths = np.minimum(lengths[fits], text.lengths[rows] - before)
    used = np.zeros(len(counts), np.int64)
    np.maximum.at(used, rows, before + lengths.clip(1))
    shifts = np.sort(rows + uniform(text.seeds[rows], "place", places)) - rows
    starts = (
        text.starts[rows] + before + (shifts * (text.lengths - used + 1)[rows]).astype(np.int64)
    )
    return Spans(text, rows, starts, lengths)


def poisson(text: Words, rate: float, mean: float, least: int = 0) -> Spans:
    """Spans of Poisson length that cover this share of the words, on average."""
    counts = rounded(rate * text.lengths / mean, text.seeds, "spans").clip(least)
    rows, places = numbered(counts)
    shares = scipy.stats.poisson.cdf(np.arange(10 * mean), mean)
    return placed(
        text, counts, shares.searchsorted(uniform(text.seeds[rows], "length", places)).clip(least)
    )


def divided(text: Words, rate: float, mean: float) -> Spans:
    """This share of each text's words, and at least one, divided into spans of this mean length."""
    words = rounded(rate * text.lengths, text.seeds, "words").clip(1)
    counts = rounded(words / mean, text.seeds, "spans").clip(1)
    rows, places = numbered(words - counts)
    chosen = (uniform(text.seeds[rows], "length", places) * counts[rows]).astype(np.int64)
    extra = np.bincount((counts.cumsum() - counts)[rows] + chosen, minlength=counts.sum())
    return placed(text, counts, 1 + extra)
