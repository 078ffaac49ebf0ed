"""Alignment error rate on four gold sets, beside SimAlign's (mBERT, itermax).

The default method was tuned on the even lines among each set's first 400. This takes odd lines.
"""

import numpy as np
import polars as pl

import bitextile
from benchmarks.data import arguments, lines

SETS = ("enfr", "roen", "zhen", "jaen")


def error_rate(found, gold):
    """Och and Ney's AER. Gold links count from 1, and `p` marks a possible one."""
    hits = total = 0
    for links, line in zip(found, gold, strict=True):
        given = {tuple(int(n) - 1 for n in k.replace("p", "-").split("-")): k for k in line.split()}
        sure = {link for link, written in given.items() if "p" not in written}
        links = set(map(tuple, links))
        hits += len(links & sure) + len(links & given.keys())
        total += len(links) + len(sure)
    return 100 * (1 - hits / total)


def main():
    from simalign import SentenceAligner

    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=250, help="of each set")
    options = parser.parse_args()
    peer = SentenceAligner("google-bert/bert-base-multilingual-cased", matching_methods="i")
    rates = []
    for name in SETS:
        texts, gold = (
            lines(options.data / "word-alignment" / f"{name}.{kind}")[1::2][: options.pairs]
            for kind in ("src-tgt", "gold")
        )
        pairs = [[side.strip(" ") for side in line.split("|||")] for line in texts]
        frame = pl.DataFrame(pairs, ["src", "tgt"], orient="row")
        ours = bitextile.align(frame, (name[:2], name[2:]), tokenized=True)["links"].to_list()
        theirs = [
            peer.get_word_aligns(src.split(" "), tgt.split(" "))["itermax"] for src, tgt in pairs
        ]
        rates.append([error_rate(links, gold) for links in (ours, theirs)])
        print(f"{name}: {rates[-1][0]:.1f}, SimAlign {rates[-1][1]:.1f}, on {len(pairs)} pairs")
    ours, theirs = np.array(rates).T
    print(
        f"ratio of means {ours.mean() / theirs.mean():.2f}, mean of ratios {(ours / theirs).mean():.2f}"
    )


if __name__ == "__main__":
    main()
