"""Pointing this process's flows at a server."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from prefect import get_client, settings
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker, PrefectConsoleHandler

from bitextile.errors import InputError
from bitextile.flows.server import Server
from bitextile.flows.steps import STARTED

_PATIENCE_SECONDS = 30
_PAGE = 200


def configured() -> Server | None:
    """The server that Prefect's own settings name, which must answer."""
    api = settings.get_current_settings().api
    if api.url and (error := get_client(sync_client=True).api_healthcheck()):
        raise InputError(
            f"The Prefect server at {api.url} does not answer: {error}\n"
            "Start it, or unset PREFECT_API_URL to run on an embedded server."
        )
    password = api.auth_string.get_secret_value() if api.auth_string else None
    return Server(api.url, password) if api.url else None


@contextmanager
def using(server: Server, *, embedded: bool = False) -> Iterator[None]:
    earlier = set(STARTED)
    with settings.temporary_settings({"api.url": server.url, "api.auth_string": server.password}):
        try:
            yield
        finally:
            if embedded:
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
def quiet() -> Iterator[None]:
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
