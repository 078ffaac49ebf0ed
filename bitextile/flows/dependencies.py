"""Which tasks each task depends on, for the dashboard's graph."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass

from bitextile.text.languages import Language


class Dependencies:
    """Remembers which task made each object, so that a later task's arguments can be traced.

    Prefect's own tracking sees neither one shard of a result, nor a result that came from Ray.
    """

    def __init__(self) -> None:
        # By id(). The object is kept too, so that no other can take its id.
        self._made: dict[int, tuple[str, object]] = {}

    def add(self, task: str, result: object) -> None:
        """Credit a task with its result, and with each part of it that no earlier task made."""
        if id(result) not in self._made and not _is_constant(result):
            self._made[id(result)] = task, result
            for part in _parts(result):
                self.add(task, part)

    def of(self, arguments: object) -> set[str]:
        """The tasks that made these arguments, or their parts."""
        if made := self._made.get(id(arguments)):
            return {made[0]}
        return {task for part in _parts(arguments) for task in self.of(part)}


def _is_constant(value: object) -> bool:
    """Whether unrelated tasks may share this very object."""
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, str | int | float | Language | None)


def _parts(value: object) -> Iterable[object]:
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, Mapping):
        return value.values()
    return value if isinstance(value, list | tuple) else ()
