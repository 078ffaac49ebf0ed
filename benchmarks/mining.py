"""F1 of `mine` at the defaults on sparse sets, beside plain margin at 1.06 and at its best."""

import random

import numpy as np
import polars as pl

from benchmarks.data import arguments, halves, job_on, lines, ntrex
from bitextile.api.bitext import mined_pairs
from bitextile.refresh.road import Checks
from bitextile.schemas.tables import PASSED
from bitextile.text.cleaning import clean

DRAWS = 5


def belopsem(data, name):
    sides = [
        dict(line.split("\t", 1) for line in lines(data / "mining" / f"{name}.{c}"))
        for c in name.split("-")
    ]
    rows = [{key: row for row, key in enumerate(side)} for side in sides]
    gold = {
        (rows[0][a], rows[1][b]) for a, b in map(str.split, lines(data / "mining" / f"{name}.gold"))
    }
    return [list(side.values()) for side in sides], gold


def sparse(data, code, seed):
    """Each side has half of the articles, and 3% of its lines are on the other side too."""
    first, second = halves(data, seed)
    second += random.Random(seed).sample(first, round(0.03 * len(first)))
    gold = {(first.index(n), row) for row, n in enumerate(second) if n in first}
    return [
        pl.Series(ntrex(data, c))[own].to_list() for c, own in (("zh", first), (code, second))
    ], gold


def plain_margins(a, b):
    """LASER's mining: each sentence's best margin in either direction, then greedily one to one."""
    cosines = a @ b.T
    near_a, near_b = (np.partition(c, -4)[:, -4:].mean(1) for c in (cosines, cosines.T))
    margins = cosines / ((near_a[:, None] + near_b) / 2)
    offers = {*enumerate(margins.argmax(1)), *((i, j) for j, i in enumerate(margins.argmax(0)))}
    used_a, used_b = set(), set()
    for i, j in sorted(offers, key=lambda pair: -margins[pair]):
        if i not in used_a and j not in used_b:
            used_a.add(i), used_b.add(j)
            yield (i, j), margins[i, j]


def measured(cache, codes, texts, gold):
    with job_on(cache) as job:
        langs = job.pair(codes)
        sentences = {x: job.sentences(t, x, x.code) for x, t in zip(langs, texts, strict=True)}
        pairs = pl.concat(mined_pairs(job.models, Checks.of(job.models, langs), sentences))
        vectors = [
            job.models.vectors(x).unit(clean(pl.Series(t), x))
            for x, t in zip(langs, texts, strict=True)
        ]
    pairs = pairs.filter(PASSED)
    ours = [(a - 1, b - 1) in gold for a, b in pairs["src_line", "tgt_line"].rows()]
    return (
        ours,
        pairs["probability"].to_list(),
        [(m, p in gold) for p, m in plain_margins(*vectors)],
        len(gold),
    )


def report(name, runs):
    ours, believed, plain, gold = (sum(own[1:], own[0]) for own in zip(*runs, strict=True))
    margins, right = np.array(sorted(plain, reverse=True)).T
    curve = 200 * right.cumsum() / (np.arange(1, len(right) + 1) + gold)
    print(
        f"{name}: F1 {200 * sum(ours) / (len(ours) + gold):.1f} (precision {np.mean(ours):.1%}, "
        f"expected {np.mean(believed):.1%}); margin at 1.06 {curve[(margins >= 1.06).sum() - 1]:.1f}, "
        f"at its best {curve.max():.1f}"
    )


def main():
    options = arguments(__doc__).parse_args()
    for code in ("en", "bo", "ug"):
        sets = (sparse(options.data, code, options.seed + draw) for draw in range(DRAWS))
        report(f"zh-{code}", [measured(options.cache, ("zh", code), *one) for one in sets])
    for name in ("oci-es", "chv-ru"):
        report(name, [measured(options.cache, name.split("-"), *belopsem(options.data, name))])


if __name__ == "__main__":
    main()
