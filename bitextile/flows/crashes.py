"""Marking runs as Crashed. A process that is killed cannot end its run, which would stay Running."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from bitextile.flows.server import Request

_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
_CRASHED = {"type": "CRASHED", "message": "Its process was killed, or its machine stopped."}


def mark_others(request: Request, folder: str, before: datetime, but: str | None = None) -> None:
    """Mark a workspace's unfinished runs Crashed. The caller holds its lock, so none is alive.

    This spares the run `but`, and any that began after `before` and may be waiting for the lock.
    """
    runs = {run["id"] for run in request("POST", "/flow_runs/filter", {"flow_runs": _UNFINISHED})}
    tasks = request("POST", "/task_runs/filter", {"task_runs": _UNFINISHED})
    for run_id in (runs | {task["flow_run_id"] for task in tasks}) - {None, but}:
        run = request("GET", f"/flow_runs/{run_id}", None)
        queued = run["deployment_id"] and not run["start_time"]  # A worker has yet to start it.
        later = datetime.fromisoformat(run["start_time"] or run["created"]) > before
        if run["parameters"].get("workspace") != folder or queued or later:
            continue
        paths = [f"/task_runs/{task['id']}" for task in tasks if task["flow_run_id"] == run_id]
        paths += [f"/flow_runs/{run_id}"] if run_id in runs else []
        for path in paths:
            request("POST", f"{path}/set_state", {"state": _CRASHED, "force": True})


@contextmanager
def watched(root: Path, environment: dict[str, str]) -> Iterator[None]:
    """Start a small process, which marks this one's runs if it dies inside the block."""
    with subprocess.Popen(
        [sys.executable, "-m", __name__, str(root)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


if __name__ == "__main__":
    sys.stdin.read()
    died = datetime.now(UTC)
    from bitextile.flows import connection

    mark_others(connection.request, sys.argv[1], died)
