"""From links between tokens to links between words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bitextile.models.encoding import Tokens
from bitextile.tasks.align.methods import METHODS, Matrix, context

LONGEST = 5_000
"""In characters. Time and memory grow with the product of the two sides' lengths."""


def membership(owners: NDArray[np.integer], count: int) -> Matrix:
    """A row for each word, with 1 for each token that is a piece of it."""
    return (np.arange(count)[:, None] == owners).astype(np.float32)


def between_words(links: Matrix, src: Matrix, tgt: Matrix) -> NDArray[np.bool_]:
    """Link two words if their tokens' links are strong enough for the number of their tokens."""
    pieces = np.minimum(src.sum(1)[:, None], tgt.sum(1))
    return src @ links @ tgt.T > 0.5 * np.sqrt(pieces)


def word_links(
    texts: Sequence[str], words: Sequence[Sequence[str]], tokens: Sequence[Tokens], method: str
) -> list[tuple[int, int]]:
    """The links between the words of two texts, numbered from 0."""
    if not all(len(side.states) for side in tokens):
        return []
    src, tgt = map(_overlaps, texts, words, tokens)
    links = METHODS[method](*(side.states.astype(np.float32) for side in tokens))
    # In SimAlign's methods any one link between pieces links their words.
    linked = (
        between_words(links, src, tgt) if METHODS[method] is context else src @ links @ tgt.T > 0
    )
    return [(int(i), int(j)) for i, j in np.argwhere(linked)]


def _overlaps(text: str, words: Sequence[str], tokens: Tokens) -> Matrix:
    """A row for each word, with 1 for each token that overlaps it."""
    spans, end = [], 0
    for word in words:
        start = max(text.find(word, end), end)
        spans.append((start, end := start + len(word)))
    starts, ends = np.array(spans).reshape(-1, 2).T[:, :, None]
    return ((starts < tokens.spans[:, 1]) & (tokens.spans[:, 0] < ends)).astype(np.float32)
