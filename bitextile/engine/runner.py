"""The inline runner, which makes a graph's calls in this process. Prefect's runner extends it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from bitextile.engine.steps import Step
from bitextile.progress import in_parts
from bitextile.schemas.report import Section
from bitextile.text.languages import Language, LanguagePair, pair_name

Subject = TypeVar("Subject", bound=Language | LanguagePair)
Result = TypeVar("Result")
Arguments = Sequence[Any]


@dataclass(frozen=True, eq=False)
class Call:
    """One task: a function with its arguments."""

    function: Callable[..., Any]
    arguments: Arguments
    subject: str = ""
    """Its language or language pair."""
    part: str = ""
    """Such as "2 of 5", if its subject has several calls."""

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", " ")

    @property
    def label(self) -> str:
        """Such as "score zh-bo, 2 of 5"."""
        return ", ".join(filter(None, (f"{self.name} {self.subject}".strip(), self.part)))


class Runner:
    """A graph calls `once`, `each` and `parts`. Each such call is a stage of the graph."""

    def once(self, function: Callable[..., Result], *arguments: Any, label: str = "") -> Result:
        """Call a function in the graph's own process."""
        result = self.execute(Call(function, arguments, label))
        self.stage_done()
        return result

    def each(
        self, function: Callable[..., Result], arguments: Mapping[Subject, Arguments]
    ) -> dict[Subject, Result]:
        """Call a function for each language or language pair, with that one's arguments."""
        results = self.parts(function, {subject: [arguments[subject]] for subject in arguments})
        return {subject: result for subject, (result,) in results.items()}

    def parts(
        self, function: Callable[..., Result], arguments: Mapping[Subject, Iterable[Arguments]]
    ) -> dict[Subject, list[Result]]:
        """Call a function several times for each. A step whose result is cached makes no task."""
        calls = {subject: _calls(function, subject, [*arguments[subject]]) for subject in arguments}
        cached = {call: _cached(call) for parts in calls.values() for call in parts}
        missing = [[call for call in parts if cached[call] is None] for parts in calls.values()]
        computed = self.execute_all([parts for parts in missing if parts])
        results = cached | dict(zip(chain.from_iterable(missing), computed, strict=True))
        self.stage_done()
        return {subject: [results[call] for call in parts] for subject, parts in calls.items()}

    def execute(self, call: Call) -> Any:
        return call.function(*call.arguments)

    def execute_all(self, subjects: Sequence[Sequence[Call]]) -> list[Any]:
        """Make the calls of some subjects, none of which needs another, and give results in order."""
        results = []
        for calls in subjects:
            function = calls[0].function
            if len(calls) > 1 and isinstance(function, Step) and function.light:
                results += self._two_at_a_time(calls)
            else:  # One at a time, since a model already uses every core.
                results += in_parts(self.execute, calls)
        return results

    def subflow(self, graph: Callable[..., Result], *arguments: Any) -> Result:
        """Run another graph as a part of this one."""
        return graph(self, *arguments)

    def show(self, sections: Sequence[Section]) -> None:
        """Put something on the dashboard, if there is one."""

    def stage_done(self) -> None:
        """Move the dashboard's progress bar on, if there is one."""

    def _two_at_a_time(self, calls: Sequence[Call]) -> list[Any]:
        pool = ThreadPoolExecutor(2)
        try:
            futures = [pool.submit(copy_context().run, self.execute, call) for call in calls]
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)


def _calls(
    function: Callable[..., Any], subject: Language | LanguagePair, parts: Sequence[Arguments]
) -> list[Call]:
    name = pair_name(subject) if isinstance(subject, tuple) else str(subject)
    return [
        Call(function, arguments, name, f"{number} of {len(parts)}" if len(parts) > 1 else "")
        for number, arguments in enumerate(parts, 1)
    ]


def _cached(call: Call) -> Any:
    if not isinstance(call.function, Step):
        return None
    return call.arguments[0].find(call.function.entry(*call.arguments))
