"""Running steps of the pipeline as Prefect task runs, named for their language or direction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from prefect import Task, runtime
from prefect.cache_policies import NO_CACHE

from bitextile.pipeline.workspace import Workspace
from bitextile.text.languages import Language, LanguagePair, pair_name

Subject = TypeVar("Subject", bound=Language | LanguagePair)
Result = TypeVar("Result")
Call = tuple[Task[Any, Any], Sequence[object]]

STARTED: Counter[str] = Counter()
"""How many task runs each flow run has started from this process."""


@dataclass(frozen=True)
class Run:
    workspace: Workspace
    execute: Callable[[Iterable[Call]], list[Any]]
    """Makes some calls that do not depend on each other, and gives their results in order."""

    def once(self, step: Callable[..., Result], *arguments: object) -> Result:
        """Run a step in the flow's own process."""
        return _task(step, "")(self.workspace, *arguments)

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
        return {subject: [next(results) for _ in parts] for subject, parts in work.items()}


@contextmanager
def running(workspace: Workspace) -> Iterator[Run]:
    if workspace.config.runner == "ray":
        from bitextile.flows.cluster import on_ray

        with on_ray(workspace.config.ray) as execute:
            yield Run(workspace, execute)
    else:  # One at a time, since one step already uses every core.
        yield Run(workspace, lambda calls: [task(*arguments) for task, arguments in calls])


def _label(subject: Language | LanguagePair, part: int, parts: int) -> str:
    name = pair_name(subject) if isinstance(subject, tuple) else str(subject)
    return f"{name}, {part + 1} of {parts}" if parts > 1 else name


def _task(step: Callable[..., Result], label: str) -> Task[Any, Result]:
    STARTED[str(runtime.flow_run.id)] += 1
    name = step.__name__.replace("_", " ")
    named = f"{name} {label}".strip()
    # The step cache is the one way to resume, so Prefect's own is off.
    return Task(step, name=name, task_run_name=named, cache_policy=NO_CACHE, persist_result=False)
