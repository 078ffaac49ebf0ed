"""Running steps of the pipeline as Prefect task runs, named for their language or direction."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from prefect import Task, runtime
from prefect.cache_policies import NO_CACHE

from bitextile.engine.runner import Call, Runner
from bitextile.flows import crashes, dashboard
from bitextile.schemas.report import Section
from bitextile.storage.lock import exclusive
from bitextile.workspace.workspace import Workspace

Result = TypeVar("Result")

STARTED: Counter[str] = Counter()
"""How many task runs each flow run has started from this process."""


class PrefectRunner(Runner):
    def __init__(self, advance: Callable[[], None], cluster: Callable[[], Any] | None) -> None:
        self._advance, self._cluster = advance, cluster

    def execute(self, call: Call) -> Any:
        return _task(call)(*call.arguments)

    def execute_all(self, subjects: Sequence[Sequence[Call]]) -> list[Any]:
        if not self._cluster:
            return super().execute_all(subjects)
        return self._cluster()((_task(c), c.arguments) for calls in subjects for c in calls)

    def subflow(self, graph: Callable[..., Result], *arguments: Any) -> Result:
        flow = getattr(import_module(f"bitextile.flows.{graph.__name__}"), graph.__name__)
        return flow(str(arguments[0].root), *arguments[1:])

    def show(self, sections: Sequence[Section]) -> None:
        dashboard.show(sections)

    def stage_done(self) -> None:
        self._advance()


@contextmanager
def running(folder: str, stages: int, *, pairs: bool = True) -> Iterator[tuple[Runner, Workspace]]:
    """Hold a workspace for a flow of so many stages, whose progress the dashboard shows."""
    workspace, arrived = Workspace(folder), datetime.now(UTC)
    with ExitStack() as stack:
        # Nobody is there to start a scheduled run again.
        stack.enter_context(exclusive(workspace.root, wait=bool(runtime.deployment.id)))
        if not runtime.flow_run.parent_flow_run_id:
            crashes.mark_others(folder, before=arrived)
        workspace.check(pairs=pairs)
        advance = stack.enter_context(dashboard.progress(stages))
        stack.enter_context(dashboard.explaining_gates())

        @cache
        def cluster() -> Any:
            from bitextile.flows.cluster import on_ray

            return stack.enter_context(on_ray(workspace.config.ray))

        yield (
            PrefectRunner(advance, cluster if workspace.config.runner == "ray" else None),
            workspace,
        )


def _task(call: Call) -> Task[Any, Any]:
    STARTED[str(runtime.flow_run.id)] += 1

    def function(*arguments: Any) -> Any:
        return call.function(*arguments)

    # The step cache is the one way to resume, so Prefect's own is off.
    return Task(
        function,
        name=call.name,
        task_run_name=call.label,
        cache_policy=NO_CACHE,
        persist_result=False,
    )
