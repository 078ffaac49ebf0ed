"""`quality` on the languages and articles that its fit left out."""

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.data import (
    PARACRAWL_HELD,
    arguments,
    cleaned_ntrex,
    halves,
    job_on,
    lines,
    paracrawl,
)
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.rules.registry import Thresholds
from bitextile.tasks.score.quality import quality
from bitextile.text.languages import language


def kept(job, src, tgt, codes):
    """The share of pairs that the scores keep, at the default thresholds."""
    langs, limits = tuple(map(language, codes)), Thresholds()
    pairs = clean_pairs(pl.DataFrame({"src": src, "tgt": tgt, "malformed": False}), langs)
    found = job.models.scorer(langs).measures(pairs)
    return np.mean(
        (quality(found) >= limits.min_quality)
        & (found["coverage"] >= limits.min_coverage).to_numpy()
    )


def main():
    options = arguments(__doc__).parse_args()
    with job_on(options.cache) as job:
        areas = []
        for code in PARACRAWL_HELD:
            pairs = paracrawl(options.data, code, 350)
            found = job.models.scorer(job.pair(("en", code))).measures(pairs)
            scores = quality(found), found["similarity"], pairs["bicleaner"].cast(pl.Float64)
            areas.append([roc_auc_score(pairs["good"], score) for score in scores])
        print("AUC of quality, cosine and Bicleaner:", np.mean(areas, 0).round(3))
        half = halves(options.data)[1]
        chinese = pl.Series(cleaned_ntrex(options.data, "zh"))
        for code in ("bo", "ug", "mn", "ko", "en"):
            other = pl.Series(cleaned_ntrex(options.data, code))
            right = kept(job, chinese[half], other[half], ("zh", code))
            shifted = kept(job, chinese[half[1:]], other[half[:-1]], ("zh", code))
            print(
                f"zh-{code}: {right:.1%} of right pairs kept, {1 - shifted:.1%} of shifted rejected"
            )
        verse = zip(
            *(line.split("\t") for line in lines(options.data / "pairs/bo-zh.tsv")), strict=True
        )
        print(f"Classical bo-zh: {kept(job, *verse, ('bo', 'zh')):.1%} kept")


if __name__ == "__main__":
    main()
