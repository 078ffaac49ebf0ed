"""The default `qe` against MLQE-PE's human ratings, on its seven dev sets."""

import numpy as np

from benchmarks.data import MLQE, arguments, job_on, mlqe
from bitextile.tasks.score.agreement import agreement
from bitextile.text.languages import language


def main():
    options = arguments(__doc__).parse_args()
    correlations = []
    with job_on(options.cache) as job:
        for name in MLQE:
            langs = tuple(map(language, name.split("-")))
            found = agreement(
                mlqe(options.data, name, "dev"),
                lambda pairs, langs=langs: job.models.scorer(langs).estimates(pairs).to_numpy(),
            )
            correlations.append(found.pearson)
            print(name, *(f"{key} {value:.3f}" for key, value in vars(found).items()))
    print(f"mean Pearson {np.mean(correlations):.3f}")


if __name__ == "__main__":
    main()
