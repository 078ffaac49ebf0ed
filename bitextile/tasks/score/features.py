"""The cheap measures of a pair that `quality` and `qe` are computed from."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from bitextile.models import identify
from bitextile.models.encoding import Tokens
from bitextile.tasks.align.links import between_words, membership
from bitextile.tasks.align.methods import Matrix, cohesive, likeness
from bitextile.text.languages import Language, LanguagePair, length_mismatch

VERSION = 1  # Raise it when a feature changes, and fit the shipped models again.

# Each is measured on both sides, as src_NAME and tgt_NAME.
_OF_TOKENS = ("match", "poor_match", "worst_stretch", "aligned", "gap", "worst_name", "tokens")
_OF_TEXT = ("length", "copied", "lone_numbers", "foreign", "unfinished", "capitals")
SIDED = (*_OF_TOKENS, *_OF_TEXT, "fertility")
SHARED = ("similarity", "coverage", "order", "mismatch")
FEATURES = (*SHARED, *(f"{side}_{name}" for side in ("src", "tgt") for name in SIDED))
MIRRORED = (*SHARED, *(f"{side}_{name}" for side in ("tgt", "src") for name in SIDED))

_LETTER = re.compile(r"[^\W_]")


def features(
    pairs: pl.DataFrame,
    langs: LanguagePair,
    tokens: Sequence[Sequence[Tokens]],
    vectors: Sequence[Matrix],
) -> pl.DataFrame:
    """The FEATURES of each pair, from both sides' token states and unit vectors."""
    # The last bits of a product depend on how many threads share it, and these are too small to share.
    with threadpool_limits(1, "blas"):
        sides = zip(pairs["src", "tgt"].rows(), *tokens, strict=True)
        rows = [_of_tokens(texts, states) for texts, *states in sides]
    names = ["coverage", "order", *(f"{s}_{name}" for s in ("src", "tgt") for name in _OF_TOKENS)]
    measured = pairs["src", "tgt"].hstack(
        pl.DataFrame(np.array(rows, np.float32), names, orient="row")
    )
    return (
        measured.with_columns(
            **_of_text("src", "tgt", langs[0]),
            **_of_text("tgt", "src", langs[1]),
            similarity=(vectors[0] * vectors[1]).sum(1),
            mismatch=length_mismatch(
                langs[0].length(pl.col("src")), langs[1].length(pl.col("tgt"))
            ),
        )
        .select(FEATURES)
        .cast(pl.Float32)
    )


def _of_text(side: str, other: str, lang: Language) -> dict[str, pl.Expr]:
    text, length = pl.col(side), (lang.length(pl.col(side)) + 1).log()

    def matches(pattern: str) -> list[pl.Expr]:
        return [
            pl.col(s).str.to_lowercase().str.extract_all(pattern).list.unique()
            for s in (side, other)
        ]

    (words, their_words), (numbers, their_numbers) = matches(r"\p{L}{3,}"), matches("[0-9]+")
    identifier = identify.load(identify.IdentifyOptions())
    measures = {
        "length": length,
        # The encoder cuts a language that it knows little of into more tokens.
        "fertility": pl.col(f"{side}_tokens") - length,
        "copied": words.list.set_intersection(their_words).list.len() / (words.list.len() + 1),
        "lone_numbers": numbers.list.set_difference(their_numbers).list.len().clip(0, 2),
        "foreign": text.map_batches(lambda texts: identifier.contradicts(texts, lang), pl.Boolean),
        "unfinished": lang.unfinished(text),
        "capitals": text.str.count_matches(r"\b\p{Lu}") / (words.list.len() + 2),
    }
    return {f"{side}_{name}": measure for name, measure in measures.items()}


def _of_tokens(texts: Sequence[str], tokens: Sequence[Tokens]) -> list[float]:
    if not all(len(side.states) for side in tokens):
        return [0.0] * (2 + 2 * len(_OF_TOKENS))
    alike = likeness(*(side.states.astype(np.float32) for side in tokens))
    links = cohesive(alike)
    (src, src_names), (tgt, tgt_names) = map(_words, texts, tokens)
    linked = between_words(links, src, tgt)
    j = np.nonzero(linked)[1]
    order = np.mean(np.diff(j) >= 0) if len(j) > 1 else 0.5
    return [
        (linked.any(1).sum() + linked.any(0).sum()) / sum(linked.shape),
        float(order),
        *_of_side(alike.max(1), src, src_names, linked.any(1)),
        *_of_side(alike.max(0), tgt, tgt_names, linked.any(0)),
    ]


def _words(text: str, tokens: Tokens) -> tuple[Matrix, list[int]]:
    """A word-by-token matrix without punctuation, and the indices of words that look like names."""
    firsts = np.flatnonzero(np.diff(tokens.words, prepend=-1))
    initials = [text[start : start + 1] for start in tokens.spans[firsts, 0]]
    real = [n for n, initial in enumerate(initials) if _LETTER.match(initial)] or [0]
    names = [place for place, n in enumerate(real) if place and initials[n].isupper()]
    return membership(tokens.words, tokens.words.max() + 1)[tokens.words[firsts[real]]], names


def _of_side(best: Matrix, pieces: Matrix, names: list[int], aligned: Any) -> list[float]:
    """How well one side's words are matched by the other: on average, and at their worst."""
    match = pieces @ best / pieces.sum(1)
    width = max(len(match) // 4, 1)
    gaps = np.diff(np.flatnonzero(np.r_[True, aligned, True])) - 1
    return [
        match.mean(),
        np.sort(match)[:width].mean(),
        np.convolve(match, np.ones(width) / width, "valid").min(),
        aligned.mean(),
        gaps.max() / (len(match) + 2),
        min(match[names].min() - match.mean(), 0) if names else 0,
        np.log(len(best) + 1),
    ]
