"""What tests share: the example's answers, and reading a version without our code."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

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


def forget_steps(workspace):
    """Delete the cached steps, but not the vectors and scores, which are slow to compute."""
    for folder in (workspace / "cache").glob("*/"):
        if folder.name not in ("scores", "vectors"):
            shutil.rmtree(folder)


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


def history(workspace, home=None):
    """A workspace's flow runs, oldest first, from the database of the server in `home`."""
    file = (home or workspace) / ".prefect/prefect.db"
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:

        def rows(columns, table, run):
            query = f"select {columns} from {table} where flow_run_id = ? order by created"
            return database.execute(query, [run]).fetchall()

        def described(run, flow, parameters, state, message):
            tasks = rows("id, name, state_type, task_inputs", "task_run", run)
            return SimpleNamespace(
                flow=flow,
                parameters=json.loads(parameters),
                state=state,
                message=message,
                tasks={name: state for _, name, state, _ in tasks},
                edges={(a[1], b[1]) for a in tasks for b in tasks if a[0] in b[3]},
                artifacts=dict(rows("key, data ->> '$'", "artifact", run)),
                log="\n".join(line for (line,) in rows("message", "log", run)),
            )

        runs = database.execute(
            "select run.id, flow.name, parameters, state_type, message from flow_run run "
            "join flow on flow.id = flow_id join flow_run_state state on state.id = state_id "
            "where parameters ->> 'workspace' = ? order by run.created",
            [str(workspace)],
        )
        return [described(*run) for run in runs.fetchall()]


def assert_the_examples_graph(run):
    """A refresh of the example completed, and shows one sentence's way through its tasks."""
    steps = ["search", "judge", "accept", "apply rules", "score", "decide", "deduplicate"]
    path = ["read text bo", "divide bo", *(f"{step} zh-bo" for step in steps), "split", "publish"]
    assert {run.state, *run.tasks.values()} == {"COMPLETED"}
    assert set(pairwise(path)) <= run.edges
    assert ("read text ko", "divide bo") not in run.edges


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
