"""Approximate search: a FAISS inverted file with product quantisation, re-ranked exactly."""

from collections.abc import Callable
from math import gcd

import faiss
import numpy as np
import torch
from numpy.typing import NDArray

from bitextile.progress import Advance, scaled
from bitextile.tasks.search.neighbours import Neighbours

Levels = NDArray[np.int8]

_DIMENSIONS = 256
_PROBES = 48
_SHORTLIST = 24
_SAMPLE = 40_000
_BLOCK = 16_384
_RERANKED = 64  # Queries at once, so that their shortlists stay in the processor's cache.


def approximate(a: Levels, b: Levels, k: int, advance: Advance) -> tuple[Neighbours, Neighbours]:
    samples = [_unit(side[:: max(len(side) // _SAMPLE, 1)]) for side in (a, b)]
    centres = [sample.mean(0) for sample in samples]
    spread = sum(
        (sample - centre).T @ (sample - centre)
        for sample, centre in zip(samples, centres, strict=True)
    )
    axes = np.linalg.eigh(spread).eigenvectors[:, ::-1][:, :_DIMENSIONS].copy()

    def reducer(side: int) -> Callable[[Levels], NDArray[np.float32]]:
        """Centred, both languages fall into the same lists."""
        return lambda vectors: _unit((_unit(vectors) - centres[side]) @ axes)

    training = np.vstack(
        [_unit((s - centre) @ axes) for s, centre in zip(samples, centres, strict=True)]
    )
    del samples
    index = _trained(training, max(len(a), len(b)))
    neighbours, advance = [], scaled(advance, len(a), len(a) + len(b))
    for side, (queries, base) in enumerate(((a, b), (b, a))):
        index.reset()
        for start in range(0, len(base), _BLOCK):
            index.add(reducer(1 - side)(base[start : start + _BLOCK]))
        norms = torch.cat(
            [block.float().norm(dim=1) for block in torch.from_numpy(base).split(_BLOCK)]
        )
        neighbours.append(Neighbours.none(len(queries), k))
        for start in range(0, len(queries), _BLOCK):
            block = queries[start : start + _BLOCK]
            shortlists = index.search(reducer(side)(block), _SHORTLIST)[1]
            part = slice(start, start + _BLOCK)
            neighbours[side].rows[part], neighbours[side].cosines[part] = _reranked(
                block, base, norms, shortlists, k
            )
            advance(len(block))
    _share_best(neighbours[0], neighbours[1])
    _share_best(neighbours[1], neighbours[0])
    return neighbours[0], neighbours[1]


def _unit(vectors: NDArray[np.int8] | NDArray[np.float32]) -> NDArray[np.float32]:
    floats = vectors.astype(np.float32)
    faiss.normalize_L2(floats)
    return floats


def _trained(sample: NDArray[np.float32], count: int) -> faiss.Index:
    width, lists = sample.shape[1], min(round(2 * count**0.5), len(sample) // 39)
    # A CPU scans 4-bit codes in its registers. FAISS has only 8-bit ones on a GPU.
    codes = f"PQ{gcd(width, 32)}" if faiss.get_num_gpus() else f"PQ{gcd(width, 64)}x4fs"
    index = faiss.index_factory(width, f"IVF{lists},{codes}", faiss.METRIC_INNER_PRODUCT)
    faiss.extract_index_ivf(index).nprobe = _PROBES
    if faiss.get_num_gpus():
        index = faiss.index_cpu_to_all_gpus(index)
    index.train(sample)
    return index


def _reranked(
    queries: Levels, base: Levels, norms: torch.Tensor, shortlists: NDArray[np.int64], k: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    rows, x = torch.from_numpy(shortlists), torch.from_numpy(queries).float()
    products = [
        (torch.from_numpy(base)[listed].float() * query[:, None]).sum(2)
        for listed, query in zip(rows.split(_RERANKED), x.split(_RERANKED), strict=True)
    ]
    cosines = torch.cat(products) / norms[rows] / x.norm(dim=1, keepdim=True)
    top, places = cosines.masked_fill(rows < 0, -torch.inf).topk(k)
    return rows.gather(1, places).numpy(), top.numpy()


def _share_best(giver: Neighbours, taker: Neighbours) -> None:
    """Add to `taker` the best matches that only the search in the other direction found."""
    best, cosines = giver.rows[:, 0], giver.cosines[:, 0]
    rows = np.arange(len(best))
    missed = np.flatnonzero((best >= 0) & (taker.rows[best] != rows[:, None]).all(1))
    missed = missed[np.argsort(-cosines[missed], kind="stable")]
    missed = missed[np.unique(best[missed], return_index=True)[1]]
    offers = Neighbours(missed[:, None].astype(np.int32), cosines[missed, None])
    taker.merge(best[missed], offers, rows)
