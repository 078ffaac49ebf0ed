"""A refresh at the defaults over NTREX in six languages, each a different shuffled 70% of it.

A pair is right if both sides come from one line of NTREX and are both the whole of it, or both a
like share of it. Then two texts that share no article are refreshed, where every pair is wrong.
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.data import arguments, cleaned_ntrex, halves, share_results, write_lines
from benchmarks.timing import BITEXTILE, timed

OTHERS = ("bo", "ug", "mn", "ko", "en")


def refreshed(folder, texts, numbers, cache):
    """Publish a workspace of some lines of each language, and give its data folder and cost."""
    share_results(cache, folder / "cache")
    config = f"languages = {list(numbers)}\n"
    for code, wanted in numbers.items():
        write_lines(folder / f"{code}.txt", [texts[code][n] for n in wanted])
        config += f'[[text]]\npath = "{code}.txt"\nlang = "{code}"\n'
    (folder / "bitextile.toml").write_text(config)
    return folder / "corpus" / "v0001" / "data", timed(*BITEXTILE, "refresh", "-C", folder)


def published(folder, way):
    files = sorted(folder.glob(f"{way[0]}-{way[1]}/*.parquet"))
    return pl.read_parquet(files).select("src", "tgt", "source").rows() if files else []


def right_line(pair, way, texts, numbers):
    """The line of NTREX that a pair gives rightly, or None."""
    places = [int(place.split(":")[1]) - 1 for place in pair[2].split(" + ")]
    i, j = numbers[way[0]][places[0]], numbers[way[1]][places[1]]
    a, b = len(pair[0]) / len(texts[way[0]][i]), len(pair[1]) / len(texts[way[1]][j])
    return i if i == j and (a == 1) == (b == 1) and abs(a - b) < 0.3 else None


def main():
    options = arguments(__doc__).parse_args()
    draw = random.Random(options.seed)
    texts = {code: cleaned_ntrex(options.data, code) for code in ("zh", *OTHERS)}
    with TemporaryDirectory() as temporary:
        cache = options.cache or Path(temporary, "cache")
        dense = {code: draw.sample(range(1997), 1398) for code in texts}
        dense_data, _ = refreshed(Path(temporary, "dense"), texts, dense, cache)
        first, second = halves(options.data, options.seed)
        apart = {"zh": first, **dict.fromkeys(OTHERS, second)}
        apart_data, _ = refreshed(Path(temporary, "apart"), texts, apart, cache)
        print("| With Chinese | Right | Found | Paired, with no article shared |")
        for code in OTHERS:
            way = "zh", code
            lines = [right_line(pair, way, texts, dense) for pair in published(dense_data, way)]
            right = [line for line in lines if line is not None]
            found = len(set(right)) / len(set(dense["zh"]) & set(dense[code]))
            chance = len(published(apart_data, way)) / min(len(first), len(second))
            print(f"| {code} | {len(right) / len(lines):.1%} | {found:.1%} | {chance:.1%} |")


if __name__ == "__main__":
    main()
