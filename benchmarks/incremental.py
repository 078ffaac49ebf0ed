"""What 1% more text costs, and what a hub recovers of a direction that the plan skips.

Both are timed in one process on a running server, so start-up and model loading are left out.
"""

import random
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import bitextile
from benchmarks.data import arguments, ntrex, write_lines
from bitextile.flows import connection, server

CODES = ("zh", "ug", "ko")


def timed(folder):
    started = time.perf_counter()
    result = bitextile.refresh(folder)
    pairs = pl.read_parquet(result.folder / "data" / "ug-ko" / "*.parquet")
    return time.perf_counter() - started, pairs


def main():
    options = arguments(__doc__).parse_args()
    draw = random.Random(options.seed)
    texts = {code: draw.sample(ntrex(options.data, code), 1414) for code in CODES}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        config = f"languages = {list(CODES)}\n"
        for code in CODES:
            write_lines(folder / f"{code}.txt", texts[code][:1400])
            config += f'[[text]]\npath = "{code}.txt"\nlang = "{code}"\n'
        (folder / "bitextile.toml").write_text(config)
        bitextile.score(pl.DataFrame({"src": ["好"], "tgt": ["Good"]}), ("zh", "en"))
        with server.embedded(folder) as child, connection.using(child.ready()):
            full, _ = timed(folder)
            for code in CODES:
                write_lines(folder / f"{code}.txt", texts[code])
            more, pairs = timed(folder)
            print(f"full {full:.1f} s, 1% more {more:.1f} s: {more / full:.1%}")

            shutil.rmtree(folder / "corpus")
            skipping = '[plan]\nall_pairs_up_to = 0\nbridges = []\nhubs = ["zh"]\n'
            (folder / "bitextile.toml").write_text(config + skipping)
            bridged = timed(folder)[1]
    direct = pairs.drop_nulls("margin")
    reachable = pl.Series(ntrex(options.data, "zh")).is_in(texts["zh"]).mean()
    share = direct["id"].is_in(bridged["id"].implode()).mean()
    print(f"the hub recovers {share:.1%} of {len(direct)} direct pairs")
    print(f"it holds {reachable:.1%} of the sentences, and had {len(bridged)} pairs scored")


if __name__ == "__main__":
    main()
