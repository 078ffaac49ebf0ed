"""What averaging, transfer and word vectors each add to one small Czech-English baseline.

The baseline has 2,000 Multi30k pairs and no averaging. The parent is French-English, on 5,000 other
captions. Word vectors are learned from 10,000 further captions in each language.
"""

import random
import time
from pathlib import Path

import polars as pl

import bitextile
from benchmarks.data import arguments, multi30k


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the models are kept")
    options = parser.parse_args()
    order = random.Random(options.seed).sample(range(29_000), 29_000)

    def lines(code, split, rows=None):
        own = multi30k(options.data, split, code)
        return [own[n] for n in rows or range(len(own))]

    def trained(name, code, rows, **recipe):
        pairs = pl.DataFrame({"src": lines(code, "train", rows), "tgt": lines("en", "train", rows)})
        dev = pl.DataFrame({"src": lines(code, "dev"), "tgt": lines("en", "dev")}).head(500)
        started, model = time.monotonic(), options.folder / name
        if not model.exists():
            bitextile.train(pairs, (code, "en"), dev=dev, output=model, **recipe)
        print(f"{name}: {time.monotonic() - started:.0f} s")
        return bitextile.translate(model, lines(code, "test"))["text"]

    child = order[:2_000]
    texts = [lines("cs", "train", order[7_000:17_000]), lines("en", "train", order[17_000:27_000])]
    baseline = trained("baseline", "cs", child, average=1)
    recipes = {
        "averaging": {},
        "word vectors": {"average": 1, "word_vectors": texts},
        "transfer": {"average": 1, "init": options.folder / "parent"},
    }
    for name, recipe in recipes.items():
        if "init" in recipe:
            trained("parent", "fr", order[2_000:7_000], epochs=10)
        found = trained(name, "cs", child, **recipe)
        print(
            name,
            bitextile.evaluate(found, lines("en", "test"), "en", baseline=baseline)["BLEU"],
            flush=True,
        )


if __name__ == "__main__":
    main()
