"""Progress and time left for long steps, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]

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


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    """Yield a function to call with each amount done: a bar on a terminal, lines in a log."""
    terminal = sys.stderr.isatty()
    started = time.monotonic()
    due = told = started + _QUIET_SECONDS
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, due, told
        done += amount
        now = time.monotonic()
        if now < due or not 0 < done < total:
            return
        share = done / total
        status = f"{share:.0%}, {duration((now - started) * (1 - share) / share)} left"
        if terminal:
            bar = ("━" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")
            print(f"\r\x1b[K{label} {bar} {status}", end="", file=sys.stderr, flush=True)
        else:
            print(f"{label}: {status}", file=sys.stderr, flush=True)
        due = now + (_TERMINAL_SECONDS if terminal else _LOG_SECONDS)
        if now >= told:
            LISTENER.get()(f"{label}: {status}")
            told = now + _LOG_SECONDS

    try:
        yield advance
    finally:
        if terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
