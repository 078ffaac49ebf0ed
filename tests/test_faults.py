import errno
import os
import signal
import sqlite3
from contextlib import suppress

import polars as pl
import psutil
import pytest
from support import (
    assert_the_examples_graph,
    configure,
    forget_steps,
    history,
    latest,
    pair_lines,
    plain_workspace,
    start,
    until,
    write,
)

import bitextile

STALLS = """import os, time, polars as pl
def stalls(src, tgt, options):
    if os.environ.get("STALL"):
        open(os.environ["STALL"], "w").close()
        deadline = time.time() + 600
        while os.path.exists(os.environ["STALL"]) and time.time() < deadline:
            time.sleep(0.1)
    return pl.lit(False)"""


def stalled(workspace, environment):
    """A refresh in another process, stuck in the middle of a step while `stuck` exists."""
    write(workspace / "stalls.py", STALLS)
    configure(workspace, "[rules]", 'custom = ["stalls.py:stalls"]')
    process = start(
        "refresh",
        "-C",
        workspace,
        env=os.environ | environment | {"STALL": str(workspace / "stuck")},
    )
    until(lambda: (workspace / "stuck").exists() or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


def states(server, workspace):
    runs = server.request("POST", "/flow_runs/filter", {"sort": "START_TIME_DESC"})
    return [r["state_name"] for r in runs if r["parameters"]["workspace"] == str(workspace)][::-1]


def has_a_running_task(workspace):
    with suppress(sqlite3.OperationalError):  # The server may not have made its tables yet.
        return any("RUNNING" in run.tasks.values() for run in history(workspace))


def servers_of(workspace):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(workspace / ".prefect")]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_blocks_no_other_and_does_not_stay_running(lasting_server, plain, cli, how):
    write(plain / "memory/b.tsv", *pair_lines(81))
    process = stalled(plain, lasting_server.environment)
    assert "Another run is using" in cli("refresh")[2]
    process.send_signal(how)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert "Traceback" not in errors
    until(lambda: states(lasting_server, plain) == ["Completed", "Crashed"])
    assert (latest(plain), bitextile.verify(folder=plain).ok) == ("v0001", True)
    assert bitextile.refresh(plain).manifest.total.kept == 89


def test_an_embedded_server_ends_with_its_run_and_keeps_the_dag(example):
    process = stalled(example, {})
    until(lambda: has_a_running_task(example))
    process.kill()
    until(lambda: not servers_of(example))
    forget_steps(example)  # A step that is cached makes no task.
    out, errors = start("refresh", "-C", example).communicate()
    assert "Nothing changed" in out, errors
    assert servers_of(example) == []
    killed, resumed = history(example)
    assert (killed.state, "RUNNING" in killed.tasks.values()) == ("CRASHED", False)
    assert_the_examples_graph(resumed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "status", "cause"),
    [(signal.SIGINT, 130, "interrupt signal"), (signal.SIGTERM, -15, "termination signal")],
)
def test_a_run_that_is_stopped_is_recorded_before_the_command_ends(plain, how, status, cause):
    process = stalled(plain, {})
    process.send_signal(how)
    (plain / "stuck").unlink()  # A call that is under way in another thread ends first.
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in errors, servers_of(plain)) == (status, False, [])
    (run,) = history(plain)
    assert (run.state, cause in run.message) == ("CRASHED", True)
    assert set(run.tasks.values()) in ({"COMPLETED"}, {"COMPLETED", "CRASHED"})


def test_a_full_disk_fails_the_run_with_its_cause_and_publishes_nothing(
    lasting_server, plain, cli, monkeypatch
):
    write(plain / "memory/b.tsv", *pair_lines(81))
    write_parquet = pl.DataFrame.write_parquet

    def fills(rows, path, **options):
        if "src" in rows:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_parquet(rows, path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(pl.DataFrame, "write_parquet", fills)
        status, _, errors = cli("refresh")
    assert (status, "No space left" in errors) == (1, True)
    assert sorted(path.name for path in (plain / "corpus").iterdir()) == ["LATEST", "v0001"]
    assert bitextile.refresh(plain).published
    assert states(lasting_server, plain) == ["Completed", "Failed", "Completed"]


def test_a_source_that_is_gone_is_a_failed_run(lasting_server, plain, cli):
    for file in plain.glob("memory/*"):
        file.unlink()
    assert cli("refresh")[0] == 2
    assert states(lasting_server, plain) == ["Completed", "Failed"]


def test_damaged_cache_entries_are_rebuilt(example):
    kept = [*example.glob("cache/vectors/*/*"), *example.glob("cache/scores/*/*")]
    small = [
        min((f for f in kept if kind in f.parts), key=os.path.getsize)
        for kind in ("vectors", "scores")
    ]
    steps = [file for file in example.glob("cache/**/*.arrow") if file not in kept]
    steps += example.glob("cache/apply_rules/*")
    for number, file in enumerate([*small, *steps]):
        data = bytearray(file.read_bytes())
        data[len(data) // 2] ^= 1
        file.write_bytes(data if number % 3 else data[:50])
    steps[-1].unlink()
    assert not bitextile.refresh(example).published


def test_a_damaged_version_is_published_afresh_and_not_shared(plain):
    (plain / "corpus/v0001/data/zh-en/train-00000.parquet").write_bytes(b"")
    assert bitextile.refresh(plain).manifest.version == "v0002"
    assert bitextile.verify("v0002", plain).ok


def test_a_run_that_died_before_moving_latest_is_finished_by_the_next(plain):
    (plain / "corpus/LATEST").unlink()
    assert not bitextile.refresh(plain).published
    assert latest(plain) == "v0001"


def test_a_bad_schedule_is_refused_before_anything_starts(cli, tmp_path):
    configure(
        plain_workspace(tmp_path), "[schedule]", 'refresh = "0 25 * * *"', 'timezone = "Lhasa"'
    )
    status, _, errors = cli("serve")
    assert (status, "schedule.refresh" in errors, "not a time zone" in errors) == (2, True, True)
