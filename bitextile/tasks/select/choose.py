"""Spending a budget of words on the best sentences of a pool, or on those of a stream that qualify."""

import heapq
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, model_validator

from bitextile.options import Options
from bitextile.tasks.select.coverage import Coverage, Wanted
from bitextile.tasks.select.likeness import Likeness
from bitextile.tasks.select.methods import METHODS, Context, Scores
from bitextile.tasks.select.ngrams import Texts
from bitextile.tasks.select.phrases import phrases
from bitextile.text.languages import Language
from bitextile.text.words import word_counts

# These two discount what the batch already covers, so a score changes as others are picked.
COVERING = ("ngram", "phrases")
NAMES = (*COVERING, *METHODS)

PICKED = pl.Schema(
    {
        "row": pl.UInt32(),
        "text": pl.String(),
        "words": pl.UInt32(),
        "score": pl.Float64(),
        "gain": pl.Float64(),
        "why": pl.String(),
    }
)

_LONGEST = 500  # In characters of English. A longer text is no sentence, and is slow to translate.
_PER_MILLION = 1e6


class Choice(Options):
    words: int = Field(2_000, gt=0)
    """The budget, in the language's own units."""
    method: str = "ngram"
    """Or several joined by +, of which each shortlists for the next."""
    shortlist: float = Field(3, ge=1)
    """How many times the next method's budget a shortlist holds."""
    threshold: float | None = None
    """Read the pool as a stream: take each sentence in turn whose last score reaches this."""
    seed: int = 0
    """For `random`, and for ties."""

    @property
    def stages(self) -> list[str]:
        return [name.strip().replace("_", "-") for name in self.method.split("+")]

    @property
    def translators(self) -> int:
        """How many translators it needs."""
        return max(METHODS[name].models if name in METHODS else 0 for name in self.stages)

    @model_validator(mode="after")
    def _names_methods(self) -> Self:
        if unknown := [name for name in self.stages if name not in NAMES]:
            raise ValueError(f"{unknown[0]} is not a method. Choose from {', '.join(NAMES)}")
        return self


def is_worth_translating(text: pl.Expr, lang: Language) -> pl.Expr:
    """Whether a text is no longer than a sentence, and mostly letters."""
    letters = text.str.count_matches(r"[\p{L}\p{M}]")
    return (lang.length(text) <= _LONGEST) & (2 * letters > text.str.count_matches(r"[^\s་]"))


def choose(context: Context, wanted: Wanted, choice: Choice, avoided: Texts) -> pl.DataFrame:
    """Pick texts in order, each with its `row` in the pool, and none near an `avoided` text."""
    texts, picked = context.pool, None
    for number, name in enumerate(choice.stages, 1):
        stages_left = len(choice.stages) - number
        rows = pl.int_range(len(texts.texts), eager=True) if picked is None else picked["row"]
        budget = choice.words * choice.shortlist**stages_left
        threshold = None if stages_left else choice.threshold
        if name == "phrases":
            holders = _take("ngram", texts, context, wanted, 5 * budget, None, Likeness(avoided))
            candidates = phrases(holders["text"], texts.lang)
            rows = rows.gather(holders["row"].gather(candidates["row"]))
            texts = Texts(candidates["text"], texts.lang)
        taken = _take(name, texts, context, wanted, budget, threshold, Likeness(avoided))
        why = pl.col("why")
        if picked is not None and name != "phrases":
            why = pl.lit(picked["why"].gather(taken["row"])) + "; " + why
        picked = taken.with_columns(why=why, row=rows.gather(taken["row"]).cast(pl.UInt32))
        picked = picked.sort("row") if stages_left else picked
        texts = Texts(picked["text"], texts.lang)
    assert picked is not None
    return picked


def _take(
    name: str,
    texts: Texts,
    context: Context,
    wanted: Wanted,
    budget: float,
    threshold: float | None,
    near: Likeness,
) -> pl.DataFrame:
    if texts.texts.is_empty():
        return PICKED.to_frame()
    coverage, costs = Coverage(wanted, texts), _costs(texts)
    covers = name in COVERING
    scores = (
        coverage.gains() * _PER_MILLION / costs if covers else METHODS[name].score(texts, context)
    )

    def current(row: int) -> float:
        return float(coverage.gain(row) * _PER_MILLION / costs[row] if covers else scores[row])

    def fits(row: int) -> bool:
        return bool(costs[row] <= budget)

    picked, cheapest = [], costs.min()
    stream = threshold is not None and _qualifying(scores, current, fits, threshold)
    for row, score in stream or _best_first(scores, current, fits):
        if near.admit(texts.one(row)):
            gain, new = coverage.take(row)
            why = METHODS[name].why.format(score) if name in METHODS else _covers(new, gain)
            picked.append((row, texts.texts[row], int(costs[row]), score, gain, why))
            if (budget := budget - costs[row]) < cheapest:
                break
    return pl.DataFrame(picked, PICKED, orient="row")


def _costs(texts: Texts) -> NDArray[np.uint32]:
    """Words as the budget counts them, which takes a segmenter in some languages."""
    if texts.lang.words in ("spaces", "characters", "syllables"):
        return texts.lengths.clip(1)
    return word_counts(texts.texts, texts.lang).to_numpy().clip(1)


def _covers(new: int, gain: float) -> str:
    if not new:
        return "fills the budget, since no frequent n-gram is left unseen"
    return f"adds {new} frequent unseen n-gram{'s' * (new > 1)}, {gain:.4%} of the text"


def _best_first(
    scores: Scores, current: Callable[[int], float], fits: Callable[[int], bool]
) -> Iterator[tuple[int, float]]:
    """Lazy greedy selection (Minoux 1978): scores only fall, so only the leader is recomputed."""
    order = np.argsort(-scores, kind="stable")
    heap = list(zip((-scores[order]).tolist(), order.tolist(), strict=True))
    while heap:
        if fits(row := heapq.heappop(heap)[1]):
            score = current(row)
            if heap and -score > heap[0][0]:
                heapq.heappush(heap, (-score, row))
            else:
                yield row, score


def _qualifying(
    scores: Scores, current: Callable[[int], float], fits: Callable[[int], bool], threshold: float
) -> Iterator[tuple[int, float]]:
    for row in np.flatnonzero(scores >= threshold).tolist():
        if fits(row) and (score := current(row)) >= threshold:
            yield row, score
