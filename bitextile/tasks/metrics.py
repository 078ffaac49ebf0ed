"""Translation metrics: BLEU, chrF, TER and NIST, with paired bootstrap tests."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest, Result

from bitextile.text.languages import Language
from bitextile.text.words import words

_NIST_ORDER = 5
_NIST_BETA = math.log(0.5) / math.log(1.5) ** 2  # Halves the score at two thirds of the length.
_RESAMPLES = 1_000


@dataclass(frozen=True)
class Metric:
    score: float
    signature: str
    baseline: float | None = None
    p: float | None = None
    """How often a difference from the baseline this large would come by chance."""


def evaluate(
    hypotheses: pl.Series, references: pl.Series, lang: Language, baseline: pl.Series | None = None
) -> dict[str, Metric]:
    """BLEU, chrF, TER and NIST, and against a baseline their paired bootstrap (Koehn 2004)."""
    systems = [hypotheses] if baseline is None else [hypotheses, baseline]
    whole = [texts.to_list() for texts in (references, *systems)]
    divided = [_divided(texts, lang) for texts in (references, *systems)]
    bleu, units = _bleu(lang), "|pre:syllables" if lang.bleu == "syllables" else ""
    tokens = [[" ".join(bleu.tokenizer(text).split()) for text in side] for side in divided]
    # TER's own tokeniser knows only spaces, so without them a sentence would be one word.
    by_spaces = lang.spaced and not units
    scored = {
        "BLEU": (bleu, divided, units),
        "chrF": (CHRF(), whole, ""),
        "TER": (TER(), whole, "") if by_spaces else (TER(), tokens, f"|pre:{lang.bleu}"),
    }
    metrics = {}
    for name, (metric, (reference, system, *other), mark) in scored.items():
        if other:
            named: list[tuple[str, Sequence[str]]] = [("baseline", other[0]), ("system", system)]
            signatures, results = PairedTest(named, {name: metric}, [reference], "bs", _RESAMPLES)()
            ((key, signature),) = signatures.items()
            before, after = cast(list[Result], results[key])
            # sacreBLEU finds the least p for no difference at all.
            p = 1.0 if after.score == before.score else after.p_value
            metrics[name] = Metric(after.score, f"{signature}{mark}", before.score, p)
        else:
            metrics[name] = Metric(
                metric.corpus_score(system, [reference]).score, f"{metric.get_signature()}{mark}"
            )
    return metrics | {"NIST": _nist(tokens, f"nrefs:1|case:mixed|tok:{lang.bleu}|n:{_NIST_ORDER}")}


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(hypotheses, [references]).score


def bleu(hypotheses: pl.Series, references: pl.Series, lang: Language) -> float:
    system, reference = (_divided(texts, lang) for texts in (hypotheses, references))
    return _bleu(lang).corpus_score(system, [reference]).score


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> list[float]:
    metric = CHRF()
    return [
        metric.sentence_score(a, [b]).score for a, b in zip(hypotheses, references, strict=True)
    ]


def _bleu(lang: Language) -> BLEU:
    return BLEU(tokenize="none" if lang.bleu == "syllables" else lang.bleu, force=True)


def _divided(texts: pl.Series, lang: Language) -> list[str]:
    if lang.bleu != "syllables":
        return texts.to_list()
    return words(texts, lang).list.join(" ").str.replace_all("[་༌]", "").to_list()


def _nist(tokens: list[list[str]], signature: str) -> Metric:
    """Doddington (2002): each matching n-gram counts for its information in the references."""
    references, *systems = ([_ngrams(text.split()) for text in side] for side in tokens)
    counts = Counter(gram for grams in references for gram in grams.elements())
    counts[()] = sum(len(text.split()) for text in tokens[0])

    def statistics(system: list[Counter[tuple[str, ...]]]) -> np.ndarray:
        """For each sentence and order: matched information, its n-grams, and the reference's."""
        rows = np.zeros((len(system), 3, _NIST_ORDER))
        for row, hypothesis, reference in zip(rows, system, references, strict=True):
            for gram, count in (hypothesis & reference).items():
                row[0, len(gram) - 1] += count * math.log2(counts[gram[:-1]] / counts[gram])
            for side, grams in ((1, hypothesis), (2, reference)):
                for gram, count in grams.items():
                    row[side, len(gram) - 1] += count
        return rows

    def score(rows: np.ndarray) -> float:
        information, total, reference = rows.sum(0)
        brevity = min(max(total[0], 1e-9) / max(reference[0], 1), 1)
        return float(
            (information / total.clip(min=1)).sum() * math.exp(_NIST_BETA * math.log(brevity) ** 2)
        )

    ours, *other = map(statistics, systems)
    if not other:
        return Metric(score(ours), signature)
    rng = np.random.default_rng(12345)
    draws = (rng.integers(len(ours), size=len(ours)) for _ in range(_RESAMPLES))
    gaps = np.array([abs(score(ours[rows]) - score(other[0][rows])) for rows in draws])
    beyond = int((gaps - gaps.mean() >= abs(score(ours) - score(other[0]))).sum())
    return Metric(score(ours), signature, score(other[0]), (beyond + 1) / (_RESAMPLES + 1))


def _ngrams(tokens: list[str]) -> Counter[tuple[str, ...]]:
    orders = range(1, _NIST_ORDER + 1)
    return Counter(tuple(tokens[i : i + n]) for n in orders for i in range(len(tokens) - n + 1))
