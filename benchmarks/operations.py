"""Kills, and `explain` on a large corpus.

The kills hit real refreshes of NTREX in Chinese, Tibetan and English, at moments drawn evenly over
the run. Text is added between them, so that there is always work to interrupt.
"""

import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import polars as pl

import bitextile
from benchmarks.data import arguments, cleaned_ntrex, write_lines
from benchmarks.timing import BITEXTILE, timed

CODES = ("zh", "bo", "en")
KILLS, BETWEEN, LINES = 30, 5, 25
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def fill(folder, data, lines):
    config = f"languages = {list(CODES)}\n"
    for code in CODES:
        write_lines(folder / f"{code}.txt", cleaned_ntrex(data, code)[:lines])
        config += f'[[text]]\npath = "{code}.txt"\nlang = "{code}"\n'
    (folder / "bitextile.toml").write_text(config)
    return (*BITEXTILE, "refresh", "-C", folder)


@contextmanager
def serving(folder):
    command = [*BITEXTILE, "serve", "-C", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"{server.stdout.readline().split()[1]}/api"
        finally:
            server.send_signal(signal.SIGINT)


def kills(temporary, options):
    draw, clean, harmed = random.Random(options.seed), temporary / "clean", temporary / "harmed"
    fill(harmed, options.data, LINES)
    sound = landed = 0
    with serving(harmed) as url:
        os.environ["PREFECT_API_URL"] = url
        lines = 0
        while landed < KILLS:
            lines += LINES
            seconds = timed(*fill(clean, options.data, lines)).seconds
            command = fill(harmed, options.data, lines)
            for _ in range(BETWEEN):
                with subprocess.Popen(command, **QUIET) as run:
                    time.sleep(draw.uniform(0, seconds))
                    run.send_signal(draw.choice([signal.SIGKILL] * 3 + [signal.SIGTERM]))
                if run.returncode == 0:
                    break
                landed, sound = landed + 1, sound + bitextile.verify(folder=harmed).ok
            timed(*command)
        states = [run["state_type"] for run in httpx.post(f"{url}/flow_runs/filter").json()]
    same = [m.checksums for m in bitextile.versions(clean)] == [
        m.checksums for m in bitextile.versions(harmed)
    ]
    print(f"{landed} kills, {sound} verified. Every version equals the clean run's: {same}.")
    print({state: states.count(state) for state in set(states)})


def explain(temporary, options):
    """Pairs are joined from two lines of NTREX's, and marked as unread by the encoder."""
    zh, en = (
        pl.Series(cleaned_ntrex(options.data, code)).str.replace_all(r"\d", "")
        for code in ("zh", "en")
    )
    n = pl.int_range(options.size, eager=True)

    def side(texts, width):
        cut = texts.str.head(width)
        return cut.gather(n % 1997) + " " + cut.gather(n // 1997 % 1997) + " " + n.cast(pl.String)

    pairs = pl.DataFrame({"zh": side(zh, 18), "en": side(en, 55)})
    pairs.write_parquet(temporary / "pairs.parquet")
    wanted = pairs["en"].sample(5, seed=options.seed)
    del pairs
    (temporary / "bitextile.toml").write_text(
        'languages = ["zh", "en"]\n[language.zh]\nencoded = false\n'
        '[[bitext]]\npath = "pairs.parquet"\nlangs = ["zh", "en"]\ntrusted = true\n'
    )
    for command in (
        ["refresh"],
        ["refresh"],
        *(["explain", text] for text in wanted),
        ["verify"],
        ["export", "-o", temporary / "out"],
    ):
        print(f"== {command[0]}:", timed(*BITEXTILE, *command, "-C", temporary), flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=("kills", "explain"))
    parser.add_argument("--size", type=int, default=10_000_000)
    parser.add_argument("--folder", type=Path, help="keep the workspace here")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        globals()[options.part]((options.folder or Path(temporary)).resolve(), options)


if __name__ == "__main__":
    main()
