"""Fit the weights of the mining decision on NTREX (Federmann et al. 2022, CC BY-SA 4.0).

No direction with Chinese is used, since the benchmarks report on those. Dzongkha stands for
languages that the encoder barely knows, and a second encoder keeps the weights free of one scale.
"""

import json
import random
from itertools import combinations
from pathlib import Path

import polars as pl
from scipy.stats import exponnorm
from sklearn.linear_model import LogisticRegression

from benchmarks.data import arguments, halves, job_on, ntrex
from bitextile.engine.runner import Runner
from bitextile.models.encoder import LABSE
from bitextile.refresh import mine
from bitextile.refresh.sides import Sides
from bitextile.tasks.mine import decide, mixture

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CORE = ("en", "bo", "ug", "mn", "ko")
DIRECTIONS = [
    *((LABSE, codes) for codes in (*combinations(CORE, 2), ("en", "dz"), ("ko", "dz"))),
    *((MINILM, codes) for codes in combinations(("en", "mn", "ko"), 2)),
]


def samples(data, draw):
    """The lines of two sides: overlapping densely, sparsely, and among few."""
    first, second = halves(data, draw.random())
    few = draw.sample(range(1997), 150)
    yield [draw.sample(range(1997), 1400) for _ in "ab"]
    yield first, second + draw.sample(first, 40)
    yield few[:100], few[50:]
    yield few[:20], few[10:30]


def scored(job, texts):
    """The candidates between two languages' lines."""
    langs = job.pair(list(texts))
    checked = {lang: job.sentences(texts[lang.code], lang, lang.code) for lang in langs}
    searches = mine.search_all(Runner(), job.models, checked, [langs])[langs]
    return mine.scored_candidates(Sides.of(job.models, langs, checked), searches)


def labelled(pairs, numbers):
    src, tgt = (
        pl.Series(own)[pairs[f"{side}_first"]]
        for side, own in zip(("src", "tgt"), numbers, strict=True)
    )
    return pairs.with_columns(right=src == tgt)


def texts(data, codes, numbers):
    return {
        code: pl.Series(ntrex(data, code))[own] for code, own in zip(codes, numbers, strict=True)
    }


def candidates(options, draw):
    for encoder, codes in DIRECTIONS:
        for numbers in samples(options.data, draw):
            with job_on(options.cache, encoder=encoder) as job:
                pairs = labelled(scored(job, texts(options.data, codes, numbers)), numbers)
            yield pairs


def fit(sets):
    rows = pl.concat(
        decide.estimated(pairs).select(*decide.FEATURES, "right") for pairs in sets
    ).drop_nulls()
    fitted = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(
        rows[:, :-1], rows["right"]
    )
    return dict(zip(rows.columns, fitted.coef_[0].round(3).tolist(), strict=False))


def fit_chance(sets):
    wrong = pl.concat(pairs for pairs in sets if len(pairs) > 200).filter(~pl.col("right"))
    shape, centre, width = exponnorm.fit(wrong.select(mixture.STANDING).to_series())
    return {"centre": round(centre, 3), "width": round(width, 3), "tail": round(shape * width, 3)}


def save(weights):
    text = json.dumps(decide.weights() | weights, indent=1)
    Path(decide.__file__).with_name("weights.json").write_text(f"{text}\n")
    decide.weights.cache_clear()


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    draw = random.Random(options.seed)
    sets = list(candidates(options, draw))
    save({"chance": fit_chance(sets)})
    save({"verified": fit(sets)})
