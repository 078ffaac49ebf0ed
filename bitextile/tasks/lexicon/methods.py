"""Each method scores candidate translations: from lists of words to `src`, `tgt` and `score`."""

from collections.abc import Callable

import numpy as np
import polars as pl
import scipy

from bitextile.models import word_vectors
from bitextile.tasks.align.statistical import Aligner

LEAST_COUNT = 2
"""A word must come this often to have an entry."""

_CONFOUNDERS = 5_000  # As in word2word.
_SEEDS, _WIDTH, _NEIGHBOURS, _MAPPED = 5_000, 64, 10, 20_000
_BLOCK = 1_000


def from_links(src: pl.Series, tgt: pl.Series, links: pl.DataFrame) -> pl.DataFrame:
    """The share of a word's occurrences that are linked to each other word, given `row`, `i`, `j`."""

    def linked(side: pl.Series, places: pl.Series) -> pl.Series:
        starts = side.list.len().cum_sum() - side.list.len()
        return side.explode().drop_nulls().gather(starts.gather(links["row"]) + places)

    words = {"src": linked(src, links["i"]), "tgt": linked(tgt, links["j"])}
    counts = (
        pl.DataFrame(words)
        .group_by("src", "tgt")
        .len("links")
        .filter(pl.col("links") >= LEAST_COUNT)
    )
    return counts.join(_counts(src, "src"), on="src").select(
        "src", "tgt", score=pl.col("links") / pl.col("count")
    )


def statistical(src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    return from_links(src, tgt, statistical_links(src, tgt))


def statistical_links(src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    aligner, starts = Aligner.fit(src, tgt), range(0, len(src), 10 * _BLOCK)
    parts = (
        aligner.links(src.slice(n, 10 * _BLOCK), tgt.slice(n, 10 * _BLOCK)).with_columns(
            pl.col("row") + n
        )
        for n in starts
    )
    return pl.concat(parts)


def _counts(side: pl.Series, name: str) -> pl.DataFrame:
    """The frequent words, the most frequent first."""
    counts = side.explode().drop_nulls().alias(name).value_counts()
    return counts.filter(pl.col("count") >= LEAST_COUNT).sort("count", name, descending=True)


def _incidence(side: pl.Series) -> tuple[pl.Series, "scipy.sparse.csr_array"]:
    """The frequent words, and a row for each of them with 1 for each sentence that holds it."""
    words = _counts(side, "word").with_row_index("number")
    cells = (
        side.list.unique()
        .to_frame("word")
        .with_row_index("row")
        .explode("word")
        .join(words, on="word")
    )
    places = cells["number"].to_numpy(), cells["row"].to_numpy()
    return words["word"], scipy.sparse.csr_array(
        (np.ones(len(cells), np.float32), places), (len(words), len(side))
    )


def _scored(
    src: pl.Series, tgt: pl.Series, together: "scipy.sparse.coo_array", scores: np.ndarray
) -> pl.DataFrame:
    entries = pl.DataFrame(
        {"src": src.gather(together.row), "tgt": tgt.gather(together.col), "score": scores}
    )
    return entries.filter(pl.Series(together.data >= LEAST_COUNT))


def pmi(src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    """Normalised pointwise mutual information (Bouma 2009), which favours rare words less."""
    (xs, x), (ys, y), size = _incidence(src), _incidence(tgt), len(src) + 1
    joint = (x @ y.T).tocoo()
    ratio = joint.data * size / (x.sum(1)[joint.row] * y.sum(1)[joint.col])
    return _scored(xs, ys, joint, np.log(ratio) / -np.log(joint.data / size))


def cpe(src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    """Controlled predictive effects: p(y|x) less the sum of p(y|z) p(z|x) (Choe et al. 2020)."""
    (xs, x), (ys, y) = _incidence(src), _incidence(tgt)
    joint, cooccurring = x @ y.T, (x @ x.T).tolil()
    cooccurring.setdiag(0)
    y_given, z_given = (
        counts.multiply(1 / counts.sum(1).clip(1)[:, None]).tocsr()
        for counts in (joint, cooccurring.tocsr())
    )
    blocks, common = [], y_given[:_CONFOUNDERS]
    for start in range(0, len(xs) or 1, _BLOCK):
        part = slice(start, start + _BLOCK)
        cells = joint[part].tocoo()
        effects = (y_given[part] - z_given[part, :_CONFOUNDERS] @ common).toarray()
        blocks.append(_scored(xs[part], ys, cells, effects[cells.row, cells.col]))
    return pl.concat(blocks)


def procrustes(src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    """MUSE (Conneau et al. 2018): rotate one side's word vectors onto the other's, and match by CSLS.

    The rotation is fitted on the surest entries of the statistical lexicon.
    """
    seeds = (
        statistical(src, tgt)
        .sort("score", "src", "tgt", descending=True)
        .unique("src", keep="first", maintain_order=True)
        .head(_SEEDS)
    )
    if seeds.is_empty():
        return seeds
    vectors = [word_vectors.learn(side.to_list(), _WIDTH) for side in (src, tgt)]
    xs, ys = (_counts(side, "word")["word"].head(_MAPPED) for side in (src, tgt))

    def matrix(side: int, words: pl.Series) -> np.ndarray:
        return np.stack([vectors[side].get(word, np.zeros(_WIDTH, np.float32)) for word in words])

    anchors = matrix(0, seeds["src"]), matrix(1, seeds["tgt"])
    rotation, _ = scipy.linalg.orthogonal_procrustes(*anchors)
    x, y, blocks = matrix(0, xs) @ rotation, matrix(1, ys), []
    hubness = np.concatenate(
        [
            np.sort(y[n : n + _BLOCK] @ x.T)[:, -_NEIGHBOURS:].mean(1)
            for n in range(0, len(y), _BLOCK)
        ]
    )
    for start in range(0, len(x), _BLOCK):
        scores = x[start : start + _BLOCK] @ y.T - hubness / 2
        best = np.argsort(-scores)[:, :_NEIGHBOURS]
        rows = np.repeat(np.arange(len(best)), best.shape[1])
        words = {"src": xs.gather(start + rows), "tgt": ys.gather(best.ravel())}
        blocks.append(pl.DataFrame(words | {"score": scores[rows, best.ravel()]}))
    return pl.concat(blocks)


METHODS: dict[str, Callable[[pl.Series, pl.Series], pl.DataFrame]] = {
    "statistical": statistical,
    "pmi": pmi,
    "cpe": cpe,
    "procrustes": procrustes,
}


def best(candidates: pl.DataFrame, count: int) -> pl.DataFrame:
    """Each word's best few translations."""
    ranked = candidates.cast({"score": pl.Float32}).sort(
        "src", "score", "tgt", descending=[False, True, False]
    )
    return ranked.filter(pl.int_range(pl.len()).over("src") < count)
