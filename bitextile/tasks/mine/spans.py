"""Joining sentences again where a translator wrote two for one.

Otherwise one of the two would be paired with the whole of the other side.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.tasks.mine.centring import Floats, centred, offsets
from bitextile.tasks.mine.margin import SIDES
from bitextile.text.languages import length_mismatch

_LONGEST_SPAN = 4
PLAUSIBLE = pl.col("probability") > 0.01
_CERTAIN = 0.99
_FIT = pl.col("similarity") - 0.15 * pl.col("mismatch")
# The sum of two sentences' vectors guesses that of their joined text. Where the guess is this much
# worse than the pair at hand, the joined text is almost never better, and is not encoded.
_HOPELESS = 0.07


@dataclass(frozen=True)
class Sentences:
    """One language's sentences, in the order of their files."""

    continued: NDArray[np.bool_]
    """Whether the next one follows it in the same line, and can be mined."""
    lengths: Floats
    fetch: Callable[[pl.Series], pl.DataFrame]
    """The `text`, `spaced`, `line`, `repairs` and provenance of some rows."""
    embed: Callable[[pl.Series], Floats]
    """Unit vectors for some texts."""

    def length(self, first: pl.Series, last: pl.Series) -> NDArray[np.float64]:
        """The length of each span."""
        before = np.concatenate([[0], self.lengths.cumsum(dtype=np.float64)])
        return before[last.to_numpy() + 1] - before[first.to_numpy()]

    def spans(self, first: pl.Series, last: pl.Series) -> pl.DataFrame:
        """The text of each span as it stood in its line, with its repairs and provenance."""
        parts = pl.select(row=pl.int_ranges(first, last + 1)).with_row_index("span").explode("row")
        text = pl.col("text") + pl.when("spaced").then(pl.lit(" ")).otherwise(pl.lit(""))
        line, source = pl.col("line"), pl.col("source").first()
        lines = pl.when(line.n_unique() > 1).then(pl.format("{}-{}", source, line.last()))
        return (
            self.fetch(parts["row"])
            .group_by(parts["span"], maintain_order=True)
            .agg(
                text.filter(pl.col("text") != "").str.join().str.strip_chars_end(" "),
                pl.col("file", "line", "domain", "licence", "document").first(),
                pl.col("repairs").explode().drop_nulls(),
                source=lines.otherwise(source),
            )
            .drop("span")
        )


BySide = dict[str, Sentences]


def with_mismatch(pairs: pl.DataFrame, sides: BySide) -> pl.DataFrame:
    """Add the `mismatch` between the lengths of each pair's spans."""
    a, b = (pl.lit(s.length(pairs[f"{n}_first"], pairs[f"{n}_last"])) for n, s in sides.items())
    return pairs.with_columns(mismatch=length_mismatch(a, b).cast(pl.Float32))


def grown(pairs: pl.DataFrame, sides: BySide, centres: tuple[Floats, Floats]) -> pl.DataFrame:
    """Let spans take in the free sentences beside them, where the sides then fit better.

    A sentence is free unless it is in a pair that is all but certain.
    """
    pairs = pairs.with_row_index("pair")
    growing = pairs.filter(PLAUSIBLE)
    while len(growing):
        offers = pl.concat(
            _better(_longer(growing, pairs, side, step, sides), side, sides, centres)
            for side in SIDES
            for step in (-1, 1)
        )
        offers = offers.sort(_FIT, descending=True, maintain_order=True)
        growing = offers.unique("pair", keep="first", maintain_order=True).select(pairs.columns)
        pairs = pairs.update(growing, on="pair")
    return pairs.drop("pair")


def covered(pairs: pl.DataFrame, side: str) -> pl.Series:
    """The list of each pair's rows on one side."""
    return pairs.select(pl.int_ranges(f"{side}_first", pl.col(f"{side}_last") + 1)).to_series()


def _longer(
    growing: pl.DataFrame, pairs: pl.DataFrame, side: str, step: int, sides: BySide
) -> pl.DataFrame:
    """The pairs whose span on one side can take a step, with it taken and the old fit kept."""
    first, last = pl.col(f"{side}_first"), pl.col(f"{side}_last")
    end = f"{side}_last" if step > 0 else f"{side}_first"
    added = growing[end].to_numpy() + step
    taken = covered(pairs.filter(pl.col("probability") > _CERTAIN), side).explode().to_numpy()
    free = sides[side].continued[added - (step > 0)] & ~np.isin(added, taken)
    longer = growing.with_columns(first=first, last=last, added=added, fit=_FIT)
    longer = longer.filter(pl.Series(free), last - first + 1 < _LONGEST_SPAN)
    return with_mismatch(longer.with_columns(pl.col("added").alias(end)), sides)


def _better(
    offers: pl.DataFrame, side: str, sides: BySide, centres: tuple[Floats, Floats]
) -> pl.DataFrame:
    """The offers that fit better than what they replace, with their new similarity."""
    other = next(name for name in SIDES if name != side)

    def vectors(name: str, first: str, last: str) -> Floats:
        return sides[name].embed(sides[name].spans(offers[first], offers[last])["text"])

    def guessed() -> Floats:
        parts = ("first", "last"), ("added", "added")
        weights = [sides[side].length(offers[a], offers[b])[:, None] for a, b in parts]
        total = sum(vectors(side, *part) * w for part, w in zip(parts, weights, strict=True))
        return np.asarray(total / np.linalg.norm(total, axis=1, keepdims=True), np.float32)

    def encoded() -> Floats:
        return vectors(side, f"{side}_first", f"{side}_last")

    for joined, allowance in ((guessed, _HOPELESS), (encoded, 0.0)):
        if len(offers):
            both = {side: joined(), other: vectors(other, f"{other}_first", f"{other}_last")}
            cosines = (both["src"] * both["tgt"]).sum(1)
            a, b = offsets([both["src"]], *centres), offsets([both["tgt"]], *centres[::-1])
            offers = offers.with_columns(similarity=cosines, centred=centred(cosines, a, b))
            offers = offers.filter(_FIT + allowance > pl.col("fit"))
    return offers
