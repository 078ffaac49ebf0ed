"""What a budget of words buys: coverage of a test set's n-grams, BLEU, and the time to choose.

Coverage counts each occurrence of the test set's 1- to 4-grams, and in brackets each distinct one.
"""

import random
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import polars as pl

import bitextile
from benchmarks.data import arguments, cleaned_ntrex, halves, multi30k, write_lines
from benchmarks.timing import BITEXTILE, timed
from bitextile.text.languages import language
from bitextile.text.words import words


def units(texts, code):
    found = words(pl.Series(texts, dtype=pl.String).str.to_lowercase(), language(code)).to_list()
    return [[word.rstrip("་") for word in own if any(map(str.isalnum, word))] for own in found]


def ngrams(sentence):
    return [tuple(sentence[i : i + n]) for n in range(1, 5) for i in range(len(sentence) - n + 1)]


def worth(code, seen, pool, test, budget):
    """How many times the budget a random order needs, to cover as much as the default does."""
    picked = bitextile.pick(pool, code, seen=seen, words=budget)["text"].to_list()
    occurrences = Counter(gram for own in units(test, code) for gram in ngrams(own))
    ratios, sentences = [], units(pool, code)
    for weights in (occurrences, dict.fromkeys(occurrences, 1)):
        known = {gram for own in units(seen, code) for gram in ngrams(own)}
        gained = {gram for own in units(picked, code) for gram in ngrams(own)} - known
        target, needed = sum(weights.get(gram, 0) for gram in gained), []
        for seed in range(5):
            have, total, spent = set(known), 0, 0
            for own in random.Random(seed).sample(sentences, len(sentences)):
                new = set(ngrams(own)) - have
                have |= new
                total, spent = total + sum(weights.get(g, 0) for g in new), spent + len(own)
                if total >= target:
                    break
            needed.append(spent / sum(map(len, units(picked, code))))
        ratios.append(mean(needed))
    print(f"{code}: {ratios[0]:.2f} ({ratios[1]:.2f})")


def coverage(options):
    lines = multi30k(options.data, "train", "en")
    random.Random(options.seed).shuffle(lines)
    worth("en", lines[:1_000], lines[1_000:], multi30k(options.data, options.split, "en"), 10_000)
    first, second = halves(options.data, options.seed)
    for code in ("zh", "bo"):
        own = cleaned_ntrex(options.data, code)
        # Whole articles: 100 sentences are seen, about 1,400 are the pool, and 500 are the test.
        pool = [own[n] for n in (*first[100:], *second[500:])]
        worth(code, [own[n] for n in first[:100]], pool, [own[n] for n in second[:500]], 10_000)


def bleu(options):
    """The references stand in for annotators. Beam entropy is over 6,000 sentences of the pool."""
    data = {
        (s, c): multi30k(options.data, s, c) for s in ("train", "dev", "test") for c in ("en", "de")
    }
    pairs = pl.DataFrame({"src": data["train", "en"], "tgt": data["train", "de"]}).sample(
        fraction=1, shuffle=True, seed=options.seed
    )
    seen, pool = pairs[:1_000], pairs[1_000:]
    dev = pl.DataFrame({"src": data["dev", "en"], "tgt": data["dev", "de"]}).head(300)
    with TemporaryDirectory() as folder:
        for method in options.methods:
            rows, model = seen, Path(folder, method)
            if method != "none":
                offered = pool["src"].head(6_000 if method == "beam-entropy" else len(pool))
                picked = bitextile.pick(
                    offered,
                    "en",
                    seen=seen["src"],
                    words=10_000,
                    method=method,
                    seed=options.seed,
                    models=[Path(folder, "none")],
                )
                rows = pl.concat(
                    [seen, pool[picked["source"].str.extract(r"(\d+)$").cast(int) - 1]]
                )
            bitextile.train(rows, ("en", "de"), dev=dev, output=model, seed=options.seed)
            found = bitextile.translate(model, data["test", "en"])["text"]
            score = bitextile.evaluate(found, data["test", "de"], "de")["BLEU"].score
            print(f"== {method}: {len(rows)} pairs, BLEU {score:.2f}", flush=True)


def speed(options):
    """A million distinct sentences, each the start of one NTREX line and the end of another."""
    for code in ("en", "zh"):
        own, draw = cleaned_ntrex(options.data, code), random.Random(options.seed)
        lines = [
            own[n % 1997][: len(own[n % 1997]) // 2] + own[n // 1997][len(own[n // 1997]) // 2 :]
            for n in draw.sample(range(1997**2), 10**6)
        ]
        with TemporaryDirectory() as folder:
            pool = write_lines(Path(folder, "pool.txt"), lines)
            seen = write_lines(Path(folder, "seen.txt"), own[:200])
            print(
                code,
                timed(
                    *BITEXTILE,
                    "pick",
                    pool,
                    "--seen",
                    seen,
                    "--lang",
                    code,
                    "--words",
                    10_000,
                    "-o",
                    Path(folder, "out.txt"),
                ),
            )


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=("coverage", "bleu", "speed"))
    parser.add_argument("--split", default="test", help="dev, for tuning")
    parser.add_argument("--methods", nargs="+", default=["none", "ngram", "random", "beam-entropy"])
    options = parser.parse_args()
    globals()[options.part](options)


if __name__ == "__main__":
    main()
