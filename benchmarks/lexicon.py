"""Every method of `align` on one gold set, and each lexicon's precision against its gold links.

Methods that count words also get NTREX and 10,000 Multi30k pairs. The translator is t5-small.
An entry is right if the gold links ever join its two words, and is judged if they link the first.
"""

import time

import polars as pl

import bitextile
from benchmarks.align import error_rate
from benchmarks.data import arguments, cleaned_ntrex, lines, multi30k
from bitextile.text.languages import language
from bitextile.text.words import words

LANGS = ("en", "fr")
BY_TRANSLATOR = {"attention": "google-t5/t5-small", "masking": "google-t5/t5-small"}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=100, help="odd lines that are scored")
    options = parser.parse_args()
    texts, gold = (
        lines(options.data / "word-alignment" / f"enfr.{kind}") for kind in ("src-tgt", "gold")
    )
    pairs = pl.DataFrame(
        [[side.strip(" ") for side in line.split("|||")] for line in texts],
        ["src", "tgt"],
        orient="row",
    )
    more = {
        side: words(
            pl.Series(cleaned_ntrex(options.data, c) + multi30k(options.data, "train", c)[:10_000]),
            language(c),
        ).list.join(" ")
        for side, c in zip(("src", "tgt"), LANGS, strict=True)
    }
    whole, scored = pl.concat([pairs, pl.DataFrame(more)]), slice(1, 2 * options.pairs, 2)
    for method in ("statistical", "context", "argmax", "itermax", "match", *BY_TRANSLATOR):
        given = whole if method == "statistical" else pairs[scored]
        model = BY_TRANSLATOR.get(method)
        bitextile.align(given.head(1), LANGS, method=method, model=model)
        started = time.perf_counter()
        links = bitextile.align(given, LANGS, tokenized=True, method=method, model=model)[
            "links"
        ].to_list()
        speed = len(given) / (time.perf_counter() - started)
        error = error_rate(links[scored] if method == "statistical" else links, gold[scored])
        print(f"== {method}: AER {error:.1f}, {speed:,.0f} pairs a second", flush=True)
    right = set()
    for (src, tgt), line in zip(pairs.rows(), gold, strict=True):
        for i, j in (link.replace("p", "-").split("-") for link in line.split()):
            right.add((src.lower().split(" ")[int(i) - 1], tgt.lower().split(" ")[int(j) - 1]))
    counts = pairs["src"].str.to_lowercase().str.split(" ").explode().value_counts()
    judged = {word for word, _ in right} & set(counts.filter(pl.col("count") >= 3)["src"])
    for method in ("statistical", "pmi", "cpe", "procrustes", "links"):
        entries = bitextile.lexicon(pairs if method == "links" else whole, LANGS, method=method)
        own = [entry in right for entry in entries["src", "tgt"].rows() if entry[0] in judged]
        print(f"== lexicon by {method}: {sum(own) / len(own):.1%} of {len(own)}", flush=True)


if __name__ == "__main__":
    main()
