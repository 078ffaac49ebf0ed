"""Running a graph inline at once, while an embedded server starts and then records it.

This process imports no Prefect. One thread waits for the server and sends it the run's history, in
order. What happened before the server was up is recorded late, and only its log has the true times.
"""

import inspect
import logging
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from bitextile.engine.runner import Call, Result, Runner
from bitextile.flows import crashes, server
from bitextile.flows.dashboard import DashboardRunner, logging_to
from bitextile.progress import note


class Terminated(BaseException):
    """SIGTERM arrived."""


@contextmanager
def recording(root: Path) -> Iterator[Runner]:
    """Yield a runner that records each `subflow` in a workspace's history, and wait for that."""
    sent: list[Future[object]] = []
    with _unwinding_on_sigterm(), server.embedded(root) as child, ThreadPoolExecutor(1) as sender:
        ready = sender.submit(child.ready)

        def request(method: str, path: str, body: object = None) -> Any:
            return ready.result().request(method, path, body)

        def send(post: Callable[..., object], *arguments: Any) -> None:
            sent.append(sender.submit(post, *arguments))

        send(crashes.mark_others, request, str(root), datetime.now(UTC))
        try:
            yield RecordingRunner(request, send)
        finally:
            if errors := [error for future in sent if (error := future.exception())]:
                note(f"The history of this run is incomplete. {errors[0]}")


class RecordingRunner(DashboardRunner):
    """Makes each call in this process, and reports it to the server as a task run."""

    def __init__(self, request: server.Request, send: Callable[..., None]) -> None:
        super().__init__(request)
        self._send = send

    def send(self, post: Callable[..., object], *arguments: Any) -> None:
        self._send(post, *arguments)

    def execute(self, call: Call) -> Any:
        task = str(uuid4())
        self.send(self._post_task, task, call.label, self.dependencies.of(call.arguments))
        with self._recorded(task):
            result = super().execute(call)
        self.dependencies.add(task, result)
        return result

    def subflow(self, graph: Callable[..., Result], *arguments: Any) -> Result:
        child = RecordingRunner(self.request, self._send)
        workspace, *options = arguments
        names = list(inspect.signature(graph).parameters)[2:]  # After the runner and the workspace.
        parameters = dict(zip(names, options, strict=False), workspace=str(workspace.root))
        self.send(child._post_flow, graph.__name__, parameters, self)
        with child._recorded():
            return child.run(graph, *arguments)

    @contextmanager
    def _recorded(self, task: str | None = None) -> Iterator[None]:
        """Record the log and the final state of a task run, or else of the flow run."""

        def log(message: str, level: int = logging.INFO) -> None:
            self.send(self._post_log, task, message, level, datetime.now(UTC))

        try:
            with logging_to(log):
                yield
        except BaseException as error:
            log(traceback.format_exc(), logging.ERROR)
            self.send(self._post_state, task, _state_after(error))
            raise
        self.send(self._post_state, task, {"type": "COMPLETED"})

    def _post_flow(self, name: str, parameters: object, parent: "RecordingRunner") -> None:
        flow = self.request("POST", "/flows/", {"name": name})["id"]
        run = {"flow_id": flow, "parameters": parameters, "state": {"type": "RUNNING"}}
        if parent.flow_run:  # A subflow appears in its parent's graph as a task.
            run["parent_task_run_id"] = task = str(uuid4())
            parent._post_task(task, name, set())
        self.flow_run = self.request("POST", "/flow_runs/", run)["id"]

    def _post_task(self, task: str, label: str, upstream: set[str]) -> None:
        run = {
            "id": task,
            "name": label,
            "task_key": label,
            "dynamic_key": task,
            "flow_run_id": self.flow_run,
            "task_inputs": {"arguments": [{"input_type": "task_run", "id": i} for i in upstream]},
            "state": {"type": "RUNNING"},
        }
        self.request("POST", "/task_runs/", run)

    def _post_state(self, task: str | None, state: dict[str, str]) -> None:
        run = f"/task_runs/{task}" if task else f"/flow_runs/{self.flow_run}"
        self.request("POST", f"{run}/set_state", {"state": state, "force": True})

    def _post_log(self, task: str | None, message: str, level: int, time: datetime) -> None:
        line = {"name": "bitextile", "level": level, "message": message, "timestamp": str(time)}
        self.request("POST", "/logs/", [line | {"flow_run_id": self.flow_run, "task_run_id": task}])


def _state_after(error: BaseException) -> dict[str, str]:
    """The state in which Prefect's own engine would end a run that raised this."""
    if isinstance(error, Exception):
        message = f"Run encountered an exception: {type(error).__name__}: {error}"
        return {"type": "FAILED", "message": message}
    cause = "a termination" if isinstance(error, Terminated) else "an interrupt"
    return {"type": "CRASHED", "message": f"Execution was aborted by {cause} signal."}


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM leave the block as Ctrl-C does, and only then take its usual effect."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def terminate(*_: object) -> None:
        raise Terminated

    usual = signal.signal(signal.SIGTERM, terminate)
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, usual)
    except Terminated:
        os.kill(os.getpid(), signal.SIGTERM)
        raise
