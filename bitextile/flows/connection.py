"""Pointing Prefect's client, and so this process's flows, at a server."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from prefect import get_client, settings
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker, PrefectConsoleHandler

from bitextile.errors import InputError
from bitextile.flows.server import Server

_PATIENCE_SECONDS = 30
_EXPECTED: ContextVar[list[str]] = ContextVar("expected")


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
def using(server: Server) -> Iterator[None]:
    with settings.temporary_settings({"api.url": server.url, "api.auth_string": server.password}):
        yield


def request(method: Any, path: Any, body: object = None) -> Any:
    """`Server.request` for the server in use, with whatever keys and certificates Prefect has."""
    with get_client(sync_client=True) as client:
        response = client.request(method, path, json=body)
    return response.json() if response.content else None


def expect_record(task: UUID) -> None:
    """Tell `awaiting_records` that a task run has ended."""
    _EXPECTED.get([]).append(str(task))


@contextmanager
def awaiting_records() -> Iterator[None]:
    """Wait until the block's task runs are stored. They travel as events, which a stop would lose."""
    tasks: list[str] = []
    token = _EXPECTED.set(tasks)
    try:
        yield
    finally:
        _EXPECTED.reset(token)
        EventsWorker.drain_all()
        APILogWorker.drain_all()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        final = {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}
        stored = {"task_runs": {"id": {"any_": tasks}, "state": final}}
        while time.monotonic() < deadline and request("POST", "/task_runs/count", stored) < len(
            tasks
        ):
            time.sleep(0.05)


@contextmanager
def quiet() -> Iterator[None]:
    """Keep Prefect's log off the terminal. The dashboard still gets it."""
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
