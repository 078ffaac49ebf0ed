"""Running a graph under Prefect's engine: each call is a task run, here or on Ray."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from contextvars import ContextVar, copy_context
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from typing import Any
from uuid import UUID, uuid4

from prefect import Task, get_run_logger, runtime
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import TaskRunResult
from prefect.futures import as_completed
from prefect.task_engine import run_task_sync
from prefect.task_runners import TaskRunner

from bitextile.engine.runner import Call, Result
from bitextile.flows import cluster, connection, crashes
from bitextile.flows.dashboard import DashboardRunner, logging_to
from bitextile.progress import note
from bitextile.storage.lock import exclusive
from bitextile.workspace.workspace import Workspace

_OPENED: ContextVar[Workspace] = ContextVar("opened")


def call_flow(graph: Callable[..., Result], workspace: Workspace, *arguments: Any) -> Result:
    """Call the flow of a graph's name on an open workspace, whose sources it will not hash again."""
    flow = getattr(import_module(f"bitextile.flows.{graph.__name__}"), graph.__name__)
    context = copy_context()
    context.run(_OPENED.set, workspace)  # A flow's parameters must be plain data.
    return context.run(flow, str(workspace.root), *arguments)


def run_graph(
    graph: Callable[..., Result], folder: str, *arguments: Any, pairs: bool = True
) -> Result:
    """The body of every flow: lock and check a workspace, and run a graph on it."""
    workspace, arrived = _OPENED.get(None) or Workspace(folder), datetime.now(UTC)
    with ExitStack() as stack:
        # A scheduled run waits, since nobody is there to start it again.
        stack.enter_context(exclusive(workspace.root, wait=bool(runtime.deployment.id)))
        if not runtime.flow_run.parent_flow_run_id:
            crashes.mark_others(connection.request, folder, arrived, but=runtime.flow_run.id)
        workspace.check(pairs=pairs)
        stack.enter_context(logging_to(lambda line: get_run_logger().info(line)))
        return PrefectRunner(workspace, stack).run(graph, workspace, *arguments)


class PrefectRunner(DashboardRunner):
    """The runner of the current flow run. If it starts Ray, `stack` stops it."""

    def __init__(self, workspace: Workspace, stack: ExitStack) -> None:
        super().__init__(connection.request, str(runtime.flow_run.id))
        self._config, self._stack = workspace.config, stack

    def execute(self, call: Call) -> Any:
        task = uuid4()
        try:
            result = run_task_sync(task_run_id=task, **self._task(call))
        finally:
            connection.expect_record(task)
        self.dependencies.add(str(task), result)
        return result

    def execute_all(self, subjects: Sequence[Sequence[Call]]) -> list[Any]:
        if self._config.runner != "ray":
            return super().execute_all(subjects)
        futures = [self._ray.submit(**self._task(call)) for calls in subjects for call in calls]
        for future in as_completed(futures):
            connection.expect_record(future.task_run_id)
            # The first failure ends the run, without waiting for the rest.
            self.dependencies.add(str(future.task_run_id), future.result())
        return [future.result() for future in futures]

    def subflow(self, graph: Callable[..., Result], *arguments: Any) -> Result:
        return call_flow(graph, *arguments)

    def announce(self, outcome: str) -> None:
        (note if runtime.deployment.id else super().announce)(outcome)

    @cached_property
    def _ray(self) -> TaskRunner[Any]:
        return self._stack.enter_context(cluster.connected(self._config.ray))

    def _task(self, call: Call) -> dict[str, Any]:
        """A task for a call, with its parameters and dependencies, as Prefect takes them."""

        # The real arguments stay in the call, where Prefect does not search through every shard.
        def execute(arguments: None) -> Any:
            return call.function(*call.arguments)

        # The step cache is the one way to resume, so Prefect's own is off.
        uncached: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
        upstream = {TaskRunResult(id=UUID(task)) for task in self.dependencies.of(call.arguments)}
        return {
            "task": Task(execute, name=call.name, task_run_name=call.label, **uncached),
            "parameters": {"arguments": None},
            "dependencies": {"arguments": upstream},
        }
