"""Fit the shipped `qe` head: ridge regression on MLQE-PE's ratings (Fomicheva et al. 2022, CC0)."""

from pathlib import Path

import numpy as np

from benchmarks.data import MLQE, arguments, job_on, mlqe
from bitextile.tasks.score import qe

# How much the features and each side's mean state may count, as chosen on held-back training rows.
FREEDOM = (0.05, 0.007, 0.007)


def examples(options, part="train"):
    """The blocks of inputs, and the ratings."""
    chunks, ratings = [], []
    with job_on(options.cache) as job:
        for name in MLQE:
            for pairs in mlqe(options.data, name, part).head(options.pairs).iter_slices(1000):
                chunks.append(
                    qe.inputs(*job.models.scorer(job.pair(name.split("-"))).encoded(pairs))
                )
                ratings.append(pairs["rating"].to_numpy())
    return [np.vstack(block) for block in zip(*chunks, strict=True)], np.concatenate(ratings)


def fit(blocks, ratings, freedom=FREEDOM):
    x = np.hstack(blocks)
    mean = x.mean(0)
    scale = np.hstack(
        [own / (block.std(0) + 1e-6) for block, own in zip(blocks, freedom, strict=True)]
    )
    x = ((x - mean) * scale).astype(np.float32)
    weights = scale * np.linalg.solve(x.T @ x + np.eye(len(mean)), x.T @ (ratings - ratings.mean()))
    weights = np.array([float(f"{weight:.3g}") for weight in weights])
    return qe.Head(validated=MLQE, bias=ratings.mean() - mean @ weights, weights=weights.tolist())


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=2000, help="of each language pair")
    head = fit(*examples(parser.parse_args()))
    Path(qe.__file__).with_name("qe.json").write_text(f"{head.model_dump_json()}\n")
