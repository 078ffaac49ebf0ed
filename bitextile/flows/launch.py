"""Running a flow by hand, on the configured Prefect server or else on an embedded one."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from prefect import get_client, settings
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker, PrefectConsoleHandler

from bitextile.errors import InputError
from bitextile.flows import refresh as refresh_flow
from bitextile.flows.server import embedded
from bitextile.flows.steps import STARTED
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.workspace import Workspace
from bitextile.progress import note
from bitextile.storage.lock import exclusive

_PATIENCE_SECONDS = 30
_PAGE = 200


def refresh(folder: str | Path = ".") -> Refreshed:
    """Run the refresh flow on a workspace."""
    workspace = Workspace(folder)
    workspace.check()
    with exclusive(workspace.root), connected(workspace.root), _quiet():
        return refresh_flow.refresh(str(workspace.root.absolute()))


@contextmanager
def connected(root: Path) -> Iterator[None]:
    """Let flows run on the configured server, or else on an embedded one for a workspace."""
    if url := settings.get_current_settings().api.url:
        if error := get_client(sync_client=True).api_healthcheck():
            raise InputError(
                f"The Prefect server at {url} does not answer: {error}\n"
                "Start it, or unset PREFECT_API_URL to run on an embedded server."
            )
        yield
        return
    note("Starting an embedded Prefect server")
    with embedded(root) as server:
        earlier = set(STARTED)
        with settings.temporary_settings(
            {"api.url": server.url, "api.auth_string": server.password}
        ):
            try:
                yield
            finally:
                _await_records(set(STARTED) - earlier)


def _await_records(runs: set[str]) -> None:
    """Task runs reach the database as events, and the last are lost if the server stops first."""
    EventsWorker.drain_all()
    APILogWorker.drain_all()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with get_client(sync_client=True) as client:
        for run in runs:
            this = FlowRunFilter(id=FlowRunFilterId(any_=[UUID(run)]))
            while time.monotonic() < deadline:
                tasks = [
                    task
                    for offset in range(0, STARTED[run], _PAGE)
                    for task in client.read_task_runs(flow_run_filter=this, offset=offset)
                ]
                if sum(bool(t.state and t.state.is_final()) for t in tasks) >= STARTED[run]:
                    break
                time.sleep(0.05)


@contextmanager
def _quiet() -> Iterator[None]:
    """Prefect's log goes to the dashboard, and not between our own lines on the terminal."""
    consoles = [h for h in logging.getLogger().handlers if isinstance(h, PrefectConsoleHandler)]

    def nothing(record: logging.LogRecord) -> bool:
        return False

    for console in consoles:
        console.addFilter(nothing)
    try:
        yield
    finally:
        for console in consoles:
            console.removeFilter(nothing)
