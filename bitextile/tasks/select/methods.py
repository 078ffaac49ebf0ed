"""The methods that give each sentence of a pool a score. The higher it is, the sooner it is picked."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.models.translate import Decoding, Hypothesis, Translator
from bitextile.progress import progress
from bitextile.tasks.select.ngrams import ORDERS, Texts
from bitextile.text.hashing import hashed

Scores = NDArray[np.float64]

_BEAM = 5
_COMPARED = 20_000  # The most training sentences that are embedded.


@dataclass(frozen=True)
class Context:
    """What a method may consult."""

    pool: Texts
    seen: Texts
    seed: int = 0
    translators: Sequence[Translator] = ()
    introspect: Callable[[Sequence[str]], pl.DataFrame] = field(default=lambda _: pl.DataFrame())
    """For each text, the first translator's token `entropy` and `gradient`."""
    embed: Callable[[pl.Series], NDArray[np.float32]] = field(
        default=lambda texts: np.empty(0, np.float32)
    )

    def translated(
        self, texts: Texts, decoding: Decoding, member: int = 0
    ) -> list[list[Hypothesis]]:
        with progress("Translating the pool", len(texts.texts)) as advance:
            return self.translators[member].translate(texts.texts.to_list(), decoding, advance)


class Method(NamedTuple):
    score: Callable[[Texts, Context], Scores]
    why: str
    """A format string that explains a score."""
    models: int


METHODS: dict[str, Method] = {}


def method(
    name: str, why: str, models: int = 0
) -> Callable[[Callable[[Texts, Context], Scores]], Method]:
    return lambda score: METHODS.setdefault(name, Method(score, why, models))


@method("random", "drawn at random")
def random(texts: Texts, context: Context) -> Scores:
    return (
        pl.select(hashed(pl.lit(f"{context.seed} ") + texts.texts)).to_series().to_numpy() / 2**64
    )


@method("ngram-ratio", "{:.0%} of its n-grams are frequent and unseen")
def ngram_ratio(texts: Texts, context: Context) -> Scores:
    """The share of its n-grams that are frequent, unseen, and not mostly part of a longer one."""
    pool, unseen, total = context.pool, np.zeros(len(texts.texts)), np.zeros(len(texts.texts))
    for order in ORDERS:
        counts = pool.counts(order, least=2)
        if order < ORDERS[-1]:
            counts = counts.join(_in_longer(pool, order), on="gram", how="left")
            counts = counts.filter(pl.col("count") >= 2 * pl.col("longer").fill_null(0))
        wanted = counts["gram"].filter(~context.seen.among(counts["gram"], order))
        unseen += texts.matrix(wanted, order).sum(1)
        total += (texts.lengths.astype(np.int64) - order + 1).clip(0)
    return unseen / total.clip(1)


def _in_longer(pool: Texts, order: int) -> pl.DataFrame:
    """For each `gram`, the count of the most frequent `longer` one that holds it."""
    counts, parts = pool.counts(order + 1, least=2), []
    for part in pool.parts:
        (short, rows), (long, _) = part.grams(order), part.grams(order + 1)
        starts = np.flatnonzero(rows[:-1] == rows[1:])
        for grams in (short[starts], short[starts + 1]):
            counted = pl.DataFrame({"short": grams, "gram": long}).join(counts, on="gram")
            parts.append(counted.group_by(gram="short").agg(longer=pl.max("count")))
    return pl.concat(parts).group_by("gram").max()


@method("log-frequency", "its unseen words have a mean log frequency of {:.2f}")
def log_frequency(texts: Texts, context: Context) -> Scores:
    counts = context.pool.counts(1)
    unseen = counts.filter(~context.seen.among(counts["gram"], 1))
    return (
        texts.matrix(unseen["gram"], 1)
        @ np.log1p(unseen["count"].to_numpy())
        / texts.lengths.clip(1)
    )


@method("embedding", "its cosine distance from the nearest training sentence is {:.2f}")
def embedding(texts: Texts, context: Context) -> Scores:
    seen = context.seen.texts.to_frame("text").sort(hashed(pl.col("text"))).head(_COMPARED)["text"]
    if seen.is_empty():
        return np.ones(len(texts.texts))
    known, parts = context.embed(seen), texts.texts.to_frame().iter_slices(4_096)
    return np.concatenate(
        [1 - (context.embed(part.to_series()) @ known.T).max(1) for part in parts]
    )


@method("beam-entropy", "the beam's tokens have an entropy of {:.2f}", models=1)
def beam_entropy(texts: Texts, context: Context) -> Scores:
    """The mean over positions of the entropy of the tokens that the hypotheses put there."""

    def entropy(tokens: Sequence[str | None]) -> float:
        return -sum(n / len(tokens) * math.log(n / len(tokens)) for n in Counter(tokens).values())

    beams = context.translated(texts, Decoding(n_best=_BEAM))
    positions = (list(zip_longest(*(one.tokens for one in beam))) for beam in beams)
    return np.array([sum(map(entropy, columns)) / max(len(columns), 1) for columns in positions])


@method("least-confidence", "the translator doubts each token by {:.0%}", models=1)
def least_confidence(texts: Texts, context: Context) -> Scores:
    return 1 - np.exp([beam[0].score or 0 for beam in context.translated(texts, Decoding())])


@method("margin", "the second translation is {:.0%} as likely as the best", models=1)
def margin(texts: Texts, context: Context) -> Scores:
    def total(one: Hypothesis) -> float:
        return (one.score or 0) * (len(one.tokens) + 1)

    beams = context.translated(texts, Decoding(n_best=2))
    return np.exp([-abs(total(beam[0]) - total(beam[-1])) for beam in beams])


@method("token-entropy", "the translator's tokens have an entropy of {:.2f}", models=1)
def token_entropy(texts: Texts, context: Context) -> Scores:
    return context.introspect(texts.texts.to_list())["entropy"].to_numpy()


@method("gradient", "each token's expected gradient is {:.2f}", models=1)
def gradient(texts: Texts, context: Context) -> Scores:
    return context.introspect(texts.texts.to_list())["gradient"].to_numpy()


@method("committee", "the translators disagree by {:.0%}, in chrF", models=2)
def committee(texts: Texts, context: Context) -> Scores:
    from bitextile.tasks.metrics import sentence_chrf

    members = range(len(context.translators))
    outputs = [[beam[0].text for beam in context.translated(texts, Decoding(), n)] for n in members]
    return 1 - np.mean([sentence_chrf(a, b) for a, b in combinations(outputs, 2)], 0) / 100
