"""Fit the weights of document alignment, by a structured perceptron.

It learns from Text+Berg's gold groups (Sennrich and Volk 2010), and from NTREX articles (Federmann
et al. 2022) in which sentences are joined and left out. It also prints the strict F1 of each
Text+Berg article under weights that were fitted without it, which is the figure to report.
"""

import json
import random
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import arguments, cleaned_ntrex, job_on, lines
from bitextile.refresh.documents import document
from bitextile.tasks.documents import alignment
from bitextile.tasks.documents.groups import FEATURES, SHAPES
from bitextile.tasks.documents.path import best_path
from bitextile.text.cleaning import clean
from bitextile.text.languages import language

EPOCHS, RATE = 60, 0.15


def text_berg(data):
    for gold in sorted((data / "documents").glob("*.gold")):
        groups = {
            tuple(tuple(json.loads(side)) for side in line.split(":")) for line in lines(gold)
        }
        yield {code: lines(gold.with_suffix(f".{code}")) for code in ("de", "fr")}, groups


def made_up(data, draw):
    """Runs of news in which each side joins some sentences and lacks others."""
    for start, codes in enumerate((("zh", "en"), ("zh", "bo"), ("en", "ko"), ("zh", "en"))):
        source = [cleaned_ntrex(data, code)[400 * start :][:160] for code in codes]
        sides, groups, at = ([], []), set(), 0
        while at < 155:
            shape = draw.choices(
                [(1, 1), (1, 2), (2, 1), (1, 3), (1, 4), (1, 0), (0, 1)], [55, 20, 10, 7, 3, 3, 3]
            )[0]
            groups.add(
                tuple(
                    tuple(range(len(side), len(side) + n))
                    for side, n in zip(sides, shape, strict=True)
                )
            )
            for side, own, count in zip(sides, source, shape, strict=True):
                run = own[at : at + max(shape)]
                side += [" ".join(run)] * count if count < len(run) else run
            at += max(shape)
        yield dict(zip(codes, sides, strict=True)), groups


def prepared(job, texts, gold):
    """The gold groups, and each stretch's start and features."""
    sides = []
    for code, own in texts.items():
        lang = language(code)
        rows = (
            clean(pl.Series("text", own), lang)
            .to_frame()
            .with_columns(length=lang.length(pl.col("text")))
        )
        sides.append(document(rows, lang, job.models.labse))
    return gold, list(alignment.stretches(*sides))


def members(i, j, group):
    return tuple(
        tuple(range(at, at + n))
        for at, n in zip((i + group.src, j + group.tgt), group.shape, strict=True)
    )


def fit(examples):
    stretches = []
    for gold, own in examples:
        for i, j, tables in own:
            right = np.zeros((len(SHAPES), *tables[0].shape[:2]), np.float32)
            for src, tgt in gold:
                whole = all(side[-1] - side[0] == len(side) - 1 for side in (src, tgt) if side)
                shape = whole and (len(src), len(tgt))
                if (
                    shape in SHAPES
                    and 0 <= src[0] - i < right.shape[1]
                    and 0 <= tgt[0] - j < right.shape[2]
                ):
                    right[SHAPES.index(shape), src[0] - i, tgt[0] - j] = 1
            tables = np.stack(tables)
            stretches.append((tables, right, total(tables, best_path(2 * right - 1, SHAPES))))
    weights, history, draw = np.zeros(len(FEATURES), np.float32), [], random.Random(0)
    for epoch in range(EPOCHS):
        for tables, right, wanted in draw.sample(stretches, len(stretches)):
            # Wrong groups get a head start, so that the right ones must win by a margin.
            rival = total(tables, best_path(tables @ weights + (0.5 - right) / 2, SHAPES))
            weights += (
                RATE
                / (1 + epoch / 5)
                * (wanted - rival)
                / max(np.linalg.norm(wanted - rival) / 4, 1)
            )
            history.append(weights.copy())
    return np.mean(history[len(history) // 2 :], 0)


def total(tables, groups):
    return sum(tables[SHAPES.index(group.shape), group.src, group.tgt] for group in groups)


def hits(example, weights):
    """How many groups with two sides are right, were found, and are in the gold."""
    gold, stretches = example
    found = {
        members(i, j, g)
        for i, j, tables in stretches
        for g in best_path(np.stack(tables) @ weights, SHAPES)
    }
    return len(found & gold), len(found), sum(map(all, gold))


def f1(counts):
    right, found, gold = np.sum(counts, 0)
    return 2 * right / (found + gold)


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    with job_on(options.cache) as job:
        real = [prepared(job, *example) for example in text_berg(options.data)]
        news = [
            prepared(job, *example)
            for example in made_up(options.data, random.Random(options.seed))
        ]
    held = [hits(one, fit([other for other in real if other is not one] + news)) for one in real]
    print(
        f"Strict F1 on articles left out: {f1(held):.3f}", [round(float(f1([n])), 3) for n in held]
    )
    fitted = {
        name: round(float(weight), 3)
        for name, weight in zip(FEATURES, fit(real + news), strict=True)
    }
    Path(alignment.__file__).with_name("weights.json").write_text(f"{json.dumps(fitted)}\n")
