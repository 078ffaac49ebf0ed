import errno
import os
import signal
import sqlite3

import polars as pl
import psutil
import pytest
from prefect import get_client
from support import configure, latest, pair_lines, plain_workspace, start, until, write

import bitextile

STALLS = """import os, time, polars as pl
def stalls(src, tgt, options):
    if os.environ.get("STALL"):
        open(os.environ["STALL"], "w").close()
        time.sleep(600)
    return pl.lit(False)"""


def stalled(workspace, environment):
    """A refresh in another process, stuck in the middle of a step."""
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


def states(workspace):
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(sort="START_TIME_DESC")
    return [run.state_name for run in runs if run.parameters["workspace"] == str(workspace)][::-1]


def servers_of(workspace):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(workspace / ".prefect")]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_blocks_no_other_and_does_not_stay_running(plain, server, cli, how):
    write(plain / "memory/b.tsv", *pair_lines(81))
    process = stalled(plain, server.environment)
    assert "Another run is using" in cli("refresh")[2]
    process.send_signal(how)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert "Traceback" not in errors
    until(lambda: states(plain) == ["Completed", "Crashed"])
    assert (latest(plain), bitextile.verify(folder=plain).ok) == ("v0001", True)
    assert bitextile.refresh(plain).manifest.total.kept == 89


def test_an_embedded_server_ends_with_its_run_and_keeps_the_dag(example):
    stalled(example, {}).kill()
    until(lambda: not servers_of(example))
    out, errors = start("refresh", "-C", example).communicate()
    assert "Nothing changed" in out, errors
    assert servers_of(example) == []
    history = sqlite3.connect(example / ".prefect" / "prefect.db")
    flows = history.execute("select id, state_type from flow_run order by created").fetchall()
    assert [state for _, state in flows] == ["CRASHED", "COMPLETED"]
    assert not history.execute("select * from task_run where state_type = 'RUNNING'").fetchall()
    query = "select name, id, state_type, task_inputs from task_run where flow_run_id = ?"
    runs = {row[0]: row[1:] for row in history.execute(query, [flows[1][0]])}
    assert {state for _, state, _ in runs.values()} == {"COMPLETED"}
    order = [
        "read text bo",
        "embed bo",
        "shard bo",
        "search zh-bo",
        "mine zh-bo",
        "accept zh-bo",
        "check zh-bo",
        "split",
        "publish",
    ]
    assert all(runs[a][0] in runs[b][2] for a, b in zip(order, order[1:], strict=False))  # noqa: RUF007


def test_a_full_disk_fails_the_run_with_its_cause_and_publishes_nothing(plain, cli, monkeypatch):
    write(plain / "memory/b.tsv", *pair_lines(81))
    write_parquet = pl.DataFrame.write_parquet

    def fills(rows, path, **options):
        if "key" in rows:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_parquet(rows, path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(pl.DataFrame, "write_parquet", fills)
        status, _, errors = cli("refresh")
    assert (status, "No space left" in errors) == (1, True)
    assert sorted(path.name for path in (plain / "corpus").iterdir()) == ["LATEST", "v0001"]
    assert bitextile.refresh(plain).published
    assert states(plain) == ["Completed", "Failed", "Completed"]


def test_a_source_that_is_gone_is_a_failed_run(plain, cli):
    for file in plain.glob("memory/*"):
        file.unlink()
    assert cli("refresh")[0] == 2
    assert states(plain) == ["Completed", "Failed"]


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


def test_a_refresh_with_nothing_new_imports_no_torch(example, server):
    bitextile.refresh(example)
    environment = os.environ | server.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
    out, imports = start("refresh", "-C", example, env=environment).communicate()
    assert "Nothing changed" in out
    assert (" prefect\n" in imports, " torch\n" in imports) == (True, False)


def test_a_bad_schedule_is_refused_before_anything_starts(cli, tmp_path):
    configure(
        plain_workspace(tmp_path), "[schedule]", 'refresh = "0 25 * * *"', 'timezone = "Lhasa"'
    )
    status, _, errors = cli("serve")
    assert (status, "schedule.refresh" in errors, "not a time zone" in errors) == (2, True, True)
