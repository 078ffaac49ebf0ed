"""What tests share: the example's answers, and reading a version without our code."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

import bitextile

ANSWERS = pl.read_csv(
    Path(__file__).with_name("example_answers.tsv"), separator="\t", quote_char=None
)


def published(workspace, pattern="data/*/*", version=None):
    """Rows of a version, each with the `split` that its file is named for."""
    version = version or latest(workspace)
    files = sorted((workspace / "corpus" / version).glob(f"{pattern}.parquet"))
    return pl.concat(
        pl.read_parquet(file).with_columns(split=pl.lit(file.name.split("-")[0])) for file in files
    )


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def configure(workspace, *lines):
    """Add lines to a workspace's configuration."""
    with (workspace / "bitextile.toml").open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{line}" for line in lines))


def pair_lines(start=0, stop=None):
    return ["\t".join(pair) for pair in ANSWERS["zh", "en"].rows()[start:stop]]


def plain_workspace(folder, refresh=False):
    """Ninety given pairs in two files, which only the rules judge."""
    write(folder / "memory/a.tsv", *pair_lines(0, 80))
    write(folder / "memory/b.tsv", *pair_lines(80))
    write(folder / "bitextile.toml", 'languages = ["zh", "en"]', "[language.zh]", "encoded = false")
    configure(
        folder, "[[bitext]]", 'path = "memory/*.tsv"', 'langs = ["zh", "en"]', 'licence = "MIT"'
    )
    if refresh:
        bitextile.refresh(folder)
    return folder


def latest(workspace):
    return (workspace / "corpus" / "LATEST").read_text().strip()


def start(*arguments, **options):
    """A command in a process of its own."""
    command = [sys.executable, "-m", "bitextile", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def until(condition, seconds=90):
    """Wait for a function to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


@contextmanager
def browser(**options):
    """A page in the system's Chromium, which reaches nothing but loopback."""
    from playwright.sync_api import sync_playwright

    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    assert program, "These tests need Chromium on the PATH."
    with sync_playwright() as driver:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        opened = driver.chromium.launch(executable_path=program, args=[offline])
        yield opened.new_context(**options).new_page()
        opened.close()


def with_text_to_translate(folder, *extra):
    """Fifty given pairs, and Chinese text of which lines 51 to 90 have no translation yet."""
    write(folder / "pairs.tsv", *pair_lines(0, 50))
    write(folder / "news.zh", *ANSWERS["zh"], *extra)
    write(folder / "held.zh", ANSWERS["zh"][60])
    write(
        folder / "bitextile.toml",
        'languages = ["zh", "en"]',
        "language.zh.encoded = false",
        'text = [{ path = "news.zh", lang = "zh", licence = "CC0-1.0" }]',
        'bitext = [{ path = "pairs.tsv", langs = ["zh", "en"] }]',
        'holdout = [{ path = "held.zh", lang = "zh" }]',
    )
    return folder


def log_of(workspace, query):
    with closing(sqlite3.connect(workspace / "annotations/log.sqlite")) as log:
        return log.execute(query).fetchall()


REFERENCE = dict(ANSWERS["zh", "en"].rows())
