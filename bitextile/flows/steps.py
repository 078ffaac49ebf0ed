"""Running a step of the pipeline as Prefect task runs, named for their language or direction."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from prefect import Task, runtime
from prefect.cache_policies import NO_CACHE

from bitextile.pipeline.workspace import Workspace
from bitextile.text.languages import Language, LanguagePair, pair_name

Subject = TypeVar("Subject", bound=Language | LanguagePair)
Result = TypeVar("Result")

STARTED: Counter[str] = Counter()
"""How many task runs each flow run has started in this process."""


def once(step: Callable[..., Result], workspace: Workspace, *arguments: object) -> Result:
    return _task(step)(workspace, *arguments)


def each(
    step: Callable[..., Result], workspace: Workspace, work: Mapping[Subject, Sequence[object]]
) -> dict[Subject, Result]:
    """Run a step for each subject with its arguments. One run already uses every core."""
    return {
        subject: _task(step, subject)(workspace, subject, *arguments)
        for subject, arguments in work.items()
    }


def _task(
    step: Callable[..., Result], subject: Language | LanguagePair | None = None
) -> Task[Any, Result]:
    STARTED[str(runtime.flow_run.id)] += 1
    name = step.__name__.replace("_", " ")
    label = pair_name(subject) if isinstance(subject, tuple) else subject or ""
    # The step cache is the one way to resume, so Prefect's own is off.
    named = f"{name} {label}".strip()
    return Task(step, name=name, task_run_name=named, cache_policy=NO_CACHE, persist_result=False)
