"""Finding near duplicates of a text, by the Dice coefficient of their word bigrams."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from bitextile.tasks.select.ngrams import Hashes, Texts, Tokens

NEAR = 0.75
"""The similarity of a sentence of eight words to itself with one word changed."""

_EDGE = np.uint64(1)


def word_pairs(tokens: Tokens) -> tuple[Hashes, NDArray[np.uint32]]:
    """Each text's bigrams, padded with a boundary token at both ends, and their rows."""
    ends = tokens.lengths.cumsum(dtype=np.int64)
    edges = np.column_stack([ends - tokens.lengths, ends]).ravel()
    return Tokens(np.insert(tokens.words, edges, _EDGE), tokens.lengths + np.uint32(2)).grams(2)


class Likeness:
    """An index of many texts, to which a few more can be added."""

    def __init__(self, texts: Texts) -> None:
        bigrams = [word_pairs(part) for part in texts.parts]
        starts = np.cumsum([0, *(len(part.lengths) for part in texts.parts)])
        hashes = np.concatenate([hashes for hashes, _ in bigrams])
        rows = np.concatenate(
            [rows + np.uint32(n) for (_, rows), n in zip(bigrams, starts, strict=False)]
        )
        order = hashes.argsort(kind="stable")
        hashes, rows = hashes[order], rows[order]
        fresh = np.append(True, (hashes[1:] != hashes[:-1]) | (rows[1:] != rows[:-1]))[: len(rows)]
        self._hashes, self._rows = hashes[fresh], rows[fresh]
        self._sizes = np.bincount(self._rows, minlength=len(texts.texts))
        self._added: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def nearest(self, tokens: Tokens, count: int) -> list[tuple[int, float]]:
        """The rows that are most like one text, each with Dice's coefficient."""
        pairs = np.unique(word_pairs(tokens)[0])
        spans = zip(
            self._hashes.searchsorted(pairs), self._hashes.searchsorted(pairs, "right"), strict=True
        )
        rows, shared = np.unique(
            np.concatenate([self._rows[a:b] for a, b in spans]), return_counts=True
        )
        likeness = 2 * shared / (self._sizes[rows] + len(pairs))
        best = np.argsort(-likeness, kind="stable")[:count]
        return list(zip(rows[best].tolist(), likeness[best].tolist(), strict=True))

    def admit(self, tokens: Tokens) -> bool:
        """Add one text, unless it is nearly the same as one that is here."""
        pairs = set(word_pairs(tokens)[0].tolist())
        shared = Counter(other for pair in pairs for other in self._added.get(pair, ()))
        added = (2 * count / (size + len(pairs)) for (_, size), count in shared.items())
        if max([0, *added, *(likeness for _, likeness in self.nearest(tokens, 1))]) >= NEAR:
            return False
        entry = hash(tokens.words.tobytes()), len(pairs)
        for pair in pairs:
            self._added[pair].append(entry)
        return True
