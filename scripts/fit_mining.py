"""Fit the weights of the mining decision on NTREX (Federmann et al. 2022).

No direction with Chinese is used, since the benchmarks report on those.
"""

import json
import random
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from benchmarks.data import arguments, halves, ntrex
from bitextile.pipeline import mining
from bitextile.pipeline.config import Settings
from bitextile.pipeline.files.job import job
from bitextile.pipeline.files.pairs import sentences
from bitextile.pipeline.vectors import Vectors
from bitextile.schemas.tables import PASSED
from bitextile.storage.cache import Cache
from bitextile.tasks.mine import decide
from bitextile.text.languages import language


def labelled(data, vectors, codes, numbers):
    """The candidates between some lines of two languages, and whether each is `right`."""
    langs = tuple(map(language, codes))
    with job({}) as work:
        sides, origins = [], []
        for lang, wanted in zip(langs, numbers, strict=True):
            side = sentences(work, pl.Series(ntrex(data, lang.code))[wanted], lang, lang.code)
            mining.embed_sentences(vectors, lang, side)
            sides.append(side)
            origins.append(pl.Series(wanted)[pl.concat(side).filter(PASSED)["line"] - 1])
        pairs = pl.concat(mining.find_candidates(work.tools.cache, vectors, langs, tuple(sides)))
    return pairs.with_columns(right=origins[0][pairs["src_row"]] == origins[1][pairs["tgt_row"]])


def main():
    options = arguments(__doc__).parse_args()
    draw = random.Random(options.seed)
    with TemporaryDirectory() as folder:
        vectors = Vectors(Cache(options.cache or Path(folder)), Settings().encoder)
        sets = []
        for codes in combinations(("bo", "ug", "mn", "ko", "en"), 2):
            dense = [draw.sample(range(1997), 1400) for _ in codes]
            few = draw.sample(range(1997), 150)
            for numbers in (
                dense,
                halves(options.data, draw.random()),
                (few[:100], few[50:]),
                (few[:20], few[10:30]),
                (few[:50], few[100:]),
            ):
                sets.append(labelled(options.data, vectors, codes, numbers))
    pairs = pl.concat(sets)
    model = LogisticRegression(C=1000, max_iter=1000).fit(pairs[decide.FEATURES], pairs["right"])
    weights = dict(zip(decide.FEATURES, model.coef_[0], strict=True))
    # Without this data's own share of right pairs, the score is a log likelihood ratio.
    weights["bias"] = model.intercept_[0] - logit(pairs["right"].mean())
    text = json.dumps({name: round(weight, 3) for name, weight in weights.items()})
    Path(decide.__file__).with_name("weights.json").write_text(f"{text}\n")
    print(text)


if __name__ == "__main__":
    main()
