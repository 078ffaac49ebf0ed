"""The whole job in six languages, against the same job assembled from its peers.

Each language has a different shuffled 70% of some NTREX articles, and all 15 directions are mined,
aligned, scored and filtered. Both sides are whole processes, and start with no cache.
"""

import json
import random
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.data import arguments, cleaned_ntrex, halves, lines
from benchmarks.filter_speed import opusfilter_steps
from benchmarks.refresh import OTHERS, published, refreshed, right_line
from benchmarks.timing import timed

CODES = ("zh", *OTHERS)
MARGIN = 1.06

# Each sentence is embedded once, and its vector serves every direction's search and score.
PEER = f"""
import itertools, pathlib, sys, faiss, numpy as np, sentence_transformers, simalign
folder, codes = pathlib.Path(sys.argv[1]), sys.argv[2:]
texts = {{c: (folder / f"{{c}}.txt").read_text("utf-8").split("\\n")[:-1] for c in codes}}
encoder = sentence_transformers.SentenceTransformer("sentence-transformers/LaBSE")
vectors = {{c: encoder.encode(own, normalize_embeddings=True) for c, own in texts.items()}}
indexes = {{c: faiss.IndexFlatIP(768) for c in codes}}
for c in codes:
    indexes[c].add(vectors[c])
aligner = simalign.SentenceAligner("google-bert/bert-base-multilingual-cased", matching_methods="i")
words = lambda text, c: list(text.replace(" ", "")) if c == "zh" else text.replace("་", " ").split()
for a, b in itertools.combinations(codes, 2):
    (there, j), (back, i) = indexes[b].search(vectors[a], 4), indexes[a].search(vectors[b], 4)
    forward = 2 * there / (there.mean(1)[:, None] + back.mean(1)[j])
    backward = 2 * back / (back.mean(1)[:, None] + there.mean(1)[i])
    best = j[np.arange(len(j)), forward.argmax(1)], i[np.arange(len(i)), backward.argmax(1)]
    stem = f"{{folder}}/{{a}}-{{b}}."
    with open(stem + a, "w") as src, open(stem + b, "w") as tgt:
        for x, y in enumerate(best[0]):
            if best[1][y] == x and forward[x].max() >= {MARGIN}:
                one, other = words(texts[a][x], a), words(texts[b][y], b)
                links = aligner.get_word_aligns(one, other)["itermax"]
                if sum(len(set(side)) for side in zip(*links)) >= 0.1 * (len(one) + len(other)):
                    print(texts[a][x], file=src)
                    print(texts[b][y], file=tgt)
"""


def main():
    parser = arguments(__doc__)
    parser.add_argument("opusfilter", help="its command")
    parser.add_argument("--lines", type=int, default=300)
    options = parser.parse_args()
    draw, chosen = random.Random(options.seed), halves(options.data, options.seed)[0]
    texts = {code: cleaned_ntrex(options.data, code) for code in CODES}
    count = round(0.7 * options.lines)
    numbers = {code: draw.sample(chosen[: options.lines], count) for code in CODES}
    ways, rows = list(combinations(CODES, 2)), []
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        data, ours = refreshed(folder, texts, numbers, None)
        steps = [s for a, b in ways for s in opusfilter_steps([a, b], f"{a}-{b}.")]
        config = folder / "opusfilter.yaml"
        config.write_text(json.dumps({"common": {"output_directory": temporary}, "steps": steps}))
        peers = timed(sys.executable, "-c", PEER, folder, *CODES), timed(options.opusfilter, config)
        for way in ways:
            wanted = len(set(numbers[way[0]]) & set(numbers[way[1]]))
            found = {
                "bitextile": [right_line(p, way, texts, numbers) for p in published(data, way)]
            }
            for name, prefix in (("peers", "kept."), ("peers before OpusFilter", "")):
                a, b = (
                    [texts[c].index(t) for t in lines(folder / f"{prefix}{'-'.join(way)}.{c}") if t]
                    for c in way
                )
                found[name] = [i if i == j else None for i, j in zip(a, b, strict=True)]
            for name, own in found.items():
                right = [line for line in own if line is not None]
                rows.append((name, len(own), len(right), len(set(right)), wanted))
    seconds = sum(cost.seconds for cost in peers)
    print(f"bitextile {ours}; peers {peers[0]} and {peers[1]}: {seconds / ours.seconds:.1f}x")
    totals = pl.DataFrame(rows, ["tool", "kept", "right", "found", "wanted"], orient="row")
    for tool, kept, right, found, wanted in totals.group_by("tool").sum().sort("tool").rows():
        print(f"{tool}: precision {right / kept:.2%}, recall {found / wanted:.2%} of {wanted}")


if __name__ == "__main__":
    main()
