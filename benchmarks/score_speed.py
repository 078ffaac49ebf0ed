"""`score` against sentence-transformers plus SimAlign, as whole processes, on ParaCrawl pairs."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import arguments, table, write_lines
from benchmarks.timing import BITEXTILE, timed

PEER = """
import sys, sentence_transformers, simalign
src, tgt = (open(name, encoding="utf-8").read().split("\\n")[:-1] for name in sys.argv[1:])
encoder = sentence_transformers.SentenceTransformer("sentence-transformers/LaBSE")
cosines = (encoder.encode(src) * encoder.encode(tgt)).sum(1)
aligner = simalign.SentenceAligner("google-bert/bert-base-multilingual-cased", matching_methods="i")
links = [aligner.get_word_aligns(a.split(), b.split()) for a, b in zip(src, tgt)]
"""


def main():
    options = arguments(__doc__).parse_args()
    pairs = table(options.data / "paracrawl" / "en-de.tsv", ("en", "de")).head(2000)
    with TemporaryDirectory() as folder:
        files = [write_lines(Path(folder, side), pairs[side].to_list()) for side in ("src", "tgt")]
        ours = timed(
            *BITEXTILE, "score", *files, "--langs", "en", "de", "-o", f"{folder}/out.parquet"
        )
        peer = timed(sys.executable, "-c", PEER, *files)
    print(f"{len(pairs)} pairs: bitextile {ours}; peers {peer}: {peer.seconds / ours.seconds:.1f}x")


if __name__ == "__main__":
    main()
