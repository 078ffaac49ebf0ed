"""From two texts' token states to the strength of each link between their tokens, from 0 to 1."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

# Chosen on a part of the gold sets that the benchmark leaves out.
_SHARPNESS = 40
_COHESION = 4
_REACH = 2


def cosines(x: Matrix, y: Matrix) -> Matrix:
    return _unit(x) @ _unit(y).T


def likeness(x: Matrix, y: Matrix) -> Matrix:
    """The similarity of each two tokens: the mean of a centred cosine and a scaled dot product.

    The cosine from each sentence's centre ignores what all its tokens share, such as the language.
    The dot product favours tokens that carry more meaning.
    """
    centred = cosines(x - x.sum(0) / (len(x) + 2), y - y.sum(0) / (len(y) + 2))
    return (centred + x @ y.T / np.sqrt((x * x).sum(1).mean() * (y * y).sum(1).mean())) / 2


def context(x: Matrix, y: Matrix) -> Matrix:
    """Link mutually best tokens, favouring links whose neighbours are linked too."""
    return cohesive(likeness(x, y))


def cohesive(alike: Matrix) -> Matrix:
    """Soft links from similarities, refined twice by the links of nearby tokens."""
    scores = _SHARPNESS * alike
    near_x, near_y = (_nearness(size) for size in scores.shape)
    links = _mutual_softmax(scores)
    for _ in range(2):
        links = _mutual_softmax(scores + _COHESION * np.log(near_x @ links @ near_y + 0.1))
    return links


def argmax(x: Matrix, y: Matrix) -> Matrix:
    """SimAlign (Jalili Sabet et al. 2020): tokens that are each other's nearest."""
    return _mutual_argmax(cosines(x, y))


def itermax(x: Matrix, y: Matrix) -> Matrix:
    """SimAlign: argmax, then once more for the tokens that it left unlinked."""
    similarity = (cosines(x, y) + np.float32(1)) / np.float32(2)
    links = _mutual_argmax(similarity)
    free = (1 - links.max(1))[:, None] + (1 - links.max(0))
    if min(links.shape) <= 2 or links.any(1).all() or links.any(0).all():
        return links
    weight = np.minimum(0.9 * free, 1)
    return np.maximum(links, _mutual_argmax(similarity * weight) * (free > 0))


def match(x: Matrix, y: Matrix) -> Matrix:
    """SimAlign: the one-to-one matching of greatest total similarity."""
    links = np.zeros((len(x), len(y)), np.float32)
    links[scipy.optimize.linear_sum_assignment(cosines(x, y), maximize=True)] = 1
    return links


METHODS: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    method.__name__: method for method in (context, argmax, itermax, match)
}


def _unit(states: Matrix) -> Matrix:
    return states / np.linalg.norm(states, axis=1, keepdims=True)


def _nearness(size: int) -> Matrix:
    positions = np.arange(size, dtype=np.float32)
    distance = np.abs(positions[:, None] - positions)
    return np.exp(-distance / _REACH) * ((distance > 0) & (distance < 20 * _REACH))


def _mutual_softmax(scores: Matrix) -> Matrix:
    """The geometric mean of the softmax over each side."""
    # The floor keeps out denormal numbers, which are a hundred times slower.
    forward, backward = (np.exp((scores - scores.max(a, keepdims=True)).clip(-20)) for a in (1, 0))
    return np.sqrt(forward / forward.sum(1, keepdims=True) * (backward / backward.sum(0)))


def _mutual_argmax(similarity: Matrix) -> Matrix:
    forward = similarity.argmax(1)[:, None] == np.arange(similarity.shape[1])
    backward = similarity.argmax(0) == np.arange(len(similarity))[:, None]
    return (forward & backward).astype(np.float32)
