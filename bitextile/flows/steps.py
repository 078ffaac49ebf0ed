"""Running steps of the pipeline as Prefect task runs, named for their language or direction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from prefect import Task, runtime
from prefect.cache_policies import NO_CACHE

from bitextile.flows import crashes, dashboard
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.lock import exclusive
from bitextile.text.languages import Language, LanguagePair, pair_name

Subject = TypeVar("Subject", bound=Language | LanguagePair)
Result = TypeVar("Result")
Call = tuple[Task[Any, Any], Sequence[object]]

STARTED: Counter[str] = Counter()
"""How many task runs each flow run has started from this process."""


@dataclass
class Run:
    workspace: Workspace
    execute: Callable[[Iterable[Call]], list[Any]]
    """Makes some calls that do not depend on each other, and gives their results in order."""
    advance: Callable[[], None]
    """Called after each stage, which is a call to one of the methods."""

    def once(self, step: Callable[..., Result], *arguments: object, label: str = "") -> Result:
        """Run a step in the flow's own process."""
        result = _task(step, label)(self.workspace, *arguments)
        self.advance()
        return result

    def each(
        self,
        step: Callable[..., Result],
        subjects: Iterable[Subject],
        arguments: Callable[[Subject], Sequence[object]] = lambda subject: (),
    ) -> dict[Subject, Result]:
        """Run a step for each language or direction."""
        results = self.parts(step, subjects, lambda subject: [arguments(subject)])
        return {subject: result for subject, (result,) in results.items()}

    def parts(
        self,
        step: Callable[..., Result],
        subjects: Iterable[Subject],
        arguments: Callable[[Subject], Iterable[Sequence[object]]],
    ) -> dict[Subject, list[Result]]:
        """Run a step for each part of each language or direction."""
        work = {subject: list(arguments(subject)) for subject in subjects}
        calls = (
            (_task(step, _label(subject, part, len(parts))), (self.workspace, subject, *own))
            for subject, parts in work.items()
            for part, own in enumerate(parts)
        )
        results = iter(self.execute(calls))
        self.advance()
        return {subject: [next(results) for _ in parts] for subject, parts in work.items()}


@contextmanager
def running(folder: str, stages: int, *, pairs: bool = True) -> Iterator[Run]:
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
        def cluster() -> Callable[[Iterable[Call]], list[Any]]:
            from bitextile.flows.cluster import on_ray

            return stack.enter_context(on_ray(workspace.config.ray))

        def execute(calls: Iterable[Call]) -> list[Any]:
            if workspace.config.runner == "ray":
                return cluster()(calls)
            # One at a time, since one step already uses every core.
            return [task(*arguments) for task, arguments in calls]

        yield Run(workspace, execute, advance)


def _label(subject: Language | LanguagePair, part: int, parts: int) -> str:
    name = pair_name(subject) if isinstance(subject, tuple) else str(subject)
    return f"{name}, {part + 1} of {parts}" if parts > 1 else name


def _task(step: Callable[..., Result], label: str) -> Task[Any, Result]:
    STARTED[str(runtime.flow_run.id)] += 1
    name = step.__name__.replace("_", " ")
    named = f"{name} {label}".strip()
    # The step cache is the one way to resume, so Prefect's own is off.
    return Task(step, name=name, task_run_name=named, cache_policy=NO_CACHE, persist_result=False)
