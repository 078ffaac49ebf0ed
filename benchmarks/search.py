"""Exact search against two FAISS flat searches, and approximate search against exact.

Each vector is the real vector of an NTREX sentence, perturbed by those of three others. In 10% of
the rows, the Chinese and the Korean side are made from the same four sentences.
"""

import resource
import time

import faiss
import numpy as np
import polars as pl

from benchmarks.data import arguments, cleaned_ntrex, job_on
from bitextile.engine.vectors import levels, unit
from bitextile.progress import unseen
from bitextile.tasks.mine import decide, margin
from bitextile.tasks.mine.centring import centre, offsets
from bitextile.tasks.search import SearchOptions, search
from bitextile.text.languages import language

SAMPLE = 4_000


def vectors(options):
    draw, sides = np.random.default_rng(options.seed), []
    recipes = draw.integers(1997, size=(2, options.size, 4))
    recipes[1, ::10] = recipes[0, ::10]
    with job_on(options.cache) as job:
        for code, recipe in zip(("zh", "ko"), recipes, strict=True):
            real = job.models.vectors(language(code)).unit(
                pl.Series(cleaned_ntrex(options.data, code))
            )
            mean, made = real.mean(0), np.empty((options.size, real.shape[1]), np.int8)
            for n in range(0, options.size, 5_000):
                own = (real - mean)[recipe[n : n + 5_000]]
                made[n : n + 5_000] = levels(
                    mean + (own[:, 0] + own[:, 1] - own[:, 2] - own[:, 3]) / 2
                )
            sides.append(made)
    return sides


def timed(a, b, method):
    started = time.perf_counter()
    return search(
        a, b, margin.SEARCHED, SearchOptions(method=method), unseen
    ), time.perf_counter() - started


def accepted(a, b, neighbours):
    def blocks(side):
        return (unit(side[n : n + 8_192]) for n in range(0, len(side), 8_192))

    ca, cb = centre(blocks(a)), centre(blocks(b))
    found = margin.Search(neighbours, (offsets(blocks(a), ca, cb), offsets(blocks(b), cb, ca)))
    pairs = margin.with_margins(margin.candidates(found), found).with_columns(mismatch=0.1)
    return set(
        decide.accepted(decide.estimated(pairs), decide.MiningOptions())[
            "src_row", "tgt_row"
        ].rows()
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()
    a, b = vectors(options)
    neighbours, seconds = timed(a, b, "approximate")
    ours = accepted(a, b, neighbours)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"approximate: {seconds:.0f} s, {peak:.1f} GB")
    if options.size <= 100_000:
        neighbours, seconds = timed(a, b, "exact")
        exact = accepted(a, b, neighbours)
        print(f"exact: {seconds:.0f} s")
    else:  # All of it would take hours. A sample of rows, and their best partners, get exact lists.
        rows = np.arange(SAMPLE)
        forward = timed(a[rows], b, "exact")[0][0]
        partners = np.unique(forward.rows[:, 0])
        backward = timed(b[partners], a, "exact")[0][0]
        for own, places, found in zip(
            neighbours, (rows, partners), (forward, backward), strict=True
        ):
            own.rows[places], own.cosines[places] = found.rows, found.cosines
        exact = {pair for pair in accepted(a, b, neighbours) if pair[0] < SAMPLE}
    print(f"approximate finds {len(ours & exact) / len(exact):.1%} of {len(exact)} exact pairs")
    if options.size <= 100_000:
        a, b = a[:30_000], b[:30_000]
        x, y, started = unit(a), unit(b), time.perf_counter()
        for queries, base in ((x, y), (y, x)):
            faiss.knn(queries, base, margin.SEARCHED, faiss.METRIC_INNER_PRODUCT)
        peer, own = time.perf_counter() - started, timed(a, b, "exact")[1]
        print(f"30,000 a side: exact {own:.1f} s, FAISS {peer:.1f} s: {peer / own:.1f}x")


if __name__ == "__main__":
    main()
