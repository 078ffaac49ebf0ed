"""`embed` against sentence-transformers, on 500 NTREX sentences in each of six languages."""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import arguments, ntrex, write_lines
from benchmarks.timing import BITEXTILE, timed
from bitextile.models.encoder import LABSE, identity

PEER = f"""
import sys, numpy, sentence_transformers
texts = open(sys.argv[1], encoding="utf-8").read().split("\\n")[:-1]
numpy.save(sys.argv[2], sentence_transformers.SentenceTransformer("{LABSE}").encode(texts))
"""


def main():
    options = arguments(__doc__).parse_args()
    draw = random.Random(options.seed)
    codes = ("zh", "bo", "ug", "mn", "ko", "en")
    texts = [text for code in codes for text in draw.sample(ntrex(options.data, code), 500)]
    print("Numeric path:", identity(LABSE).numeric_path)
    with TemporaryDirectory() as folder:
        file, ours, theirs = (Path(folder, name) for name in ("in.txt", "a.npy", "b.npy"))
        write_lines(file, texts)
        product = timed(*BITEXTILE, "embed", file, "--lang", "en", "-o", ours)
        peer = timed(sys.executable, "-c", PEER, file, theirs)
        cosines = (np.load(ours) * np.load(theirs)).sum(1)
    print(f"bitextile {product}; sentence-transformers {peer}")
    print(f"{peer.seconds / product.seconds:.2f}x, mean cosine {cosines.mean():.4f}")


if __name__ == "__main__":
    main()
