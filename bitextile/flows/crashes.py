"""A process that is killed cannot end its run. These end it instead, so that none stays Running."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

_UNFINISHED = ("PENDING", "RUNNING", "CANCELLING")


def mark_others(folder: str, before: datetime) -> None:
    """Mark a workspace's other unfinished runs Crashed, as whoever holds its lock knows them to be.

    One that began after `before` may be waiting for the lock.
    """
    from prefect import get_client, runtime, states
    from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter

    unfinished = {"state": {"type": {"any_": _UNFINISHED}}}
    why = "Its process was killed, or its machine stopped."
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished))
        tasks = client.read_task_runs(task_run_filter=TaskRunFilter.model_validate(unfinished))
        for run in map(
            client.read_flow_run,
            {r.id for r in runs} | {t.flow_run_id for t in tasks if t.flow_run_id},
        ):
            waiting = run.deployment_id and not run.start_time  # A worker has yet to start it.
            later = (run.start_time or run.created or before) > before
            own = str(run.id) == runtime.flow_run.id
            if run.parameters.get("workspace") != folder or waiting or later or own:
                continue
            for task in (task for task in tasks if task.flow_run_id == run.id):
                client.set_task_run_state(task.id, states.Crashed(message=why), force=True)
            if not (run.state and run.state.is_final()):
                client.set_flow_run_state(run.id, states.Crashed(message=why), force=True)


@contextmanager
def watched(root: Path, environment: dict[str, str]) -> Iterator[None]:
    """Leave a small process behind, which marks this one's runs if it dies inside the block."""
    command = [sys.executable, "-m", __name__, str(root)]
    silent = subprocess.DEVNULL
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=silent,
        stderr=silent,
        env=environment,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


if __name__ == "__main__":
    sys.stdin.read()
    mark_others(sys.argv[1], before=datetime.now(UTC))
