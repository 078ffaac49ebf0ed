"""Progress and time left for long steps, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self, TypeVar

Advance = Callable[[int], None]
Part = TypeVar("Part")
Result = TypeVar("Result")

_QUIET_SECONDS = 2.0  # A step that ends sooner prints nothing.
_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 20.0
_BAR_WIDTH = 24

LISTENER: ContextVar[Callable[[str], None]] = ContextVar("listener", default=lambda line: None)
"""Also hears each note, and progress as often as a log does."""


def duration(seconds: float) -> str:
    """A length of time as a person would say it."""
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def note(message: str) -> None:
    print(message, file=sys.stderr)
    LISTENER.get()(message)


def unseen(done: int) -> None:
    """Progress that is not shown."""


def scaled(advance: Advance, theirs: int, ours: int) -> Advance:
    """Report work that has `ours` units in all to a caller who counts it as `theirs`."""
    done = 0

    def convert(amount: int) -> None:
        nonlocal done
        before, done = done, done + amount
        advance(theirs * done // ours - theirs * before // ours)

    return convert


class Status:
    """Where a long step stands: one line that a terminal rewrites, and a log repeats now and then."""

    def __init__(self) -> None:
        self.terminal, self.started = sys.stderr.isatty(), time.monotonic()
        self._due = self._told = self.started + _QUIET_SECONDS

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def show(self, label: str, status: str, bar: str = "") -> None:
        if (now := time.monotonic()) < self._due:
            return
        if self.terminal:
            print(f"\r\x1b[K{label} {bar}{status}", end="", file=sys.stderr, flush=True)
        else:
            print(f"{label}: {status}", file=sys.stderr, flush=True)
        self._due = now + (_TERMINAL_SECONDS if self.terminal else _LOG_SECONDS)
        if now >= self._told:
            LISTENER.get()(f"{label}: {status}")
            self._told = now + _LOG_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


@dataclass
class _Parts:
    """A step that runs in like parts, whose progress is shown as that of the whole."""

    status: Status
    count: int
    done: int = 0


_PARTS: ContextVar[_Parts | None] = ContextVar("parts", default=None)


def in_parts(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Work on each part in turn. Meanwhile `progress` tells the time that is left for all of them."""
    with Status() as status:
        whole, results = _Parts(status, len(parts)), []
        token = _PARTS.set(whole if len(parts) > 1 else None)
        try:
            for part in parts:
                results.append(work(part))
                whole.done += 1
        finally:
            _PARTS.reset(token)
    return results


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    """Yield a function to call with each amount done."""
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        share = (whole.done + done / max(total, 1)) / whole.count
        if whole.status.due and 0 < share < 1:
            left = duration((time.monotonic() - whole.status.started) * (1 - share) / share)
            bar = ("━" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")
            whole.status.show(label, f"{share:.0%}, {left} left", f"{bar} ")

    with Status() as status:
        whole = _PARTS.get() or _Parts(status, 1)
        yield advance
