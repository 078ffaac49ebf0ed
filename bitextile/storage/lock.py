"""One run at a time in a workspace."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bitextile.errors import InputError
from bitextile.formats.atomic import PARTIAL, remove
from bitextile.progress import note


@contextmanager
def exclusive(root: Path, *, wait: bool = False) -> Iterator[None]:
    """Hold the workspace's lock, which the system frees if the process dies."""
    lock = FileLock(root / ".lock", is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if not wait:
            raise InputError(f"Another run is using {root}. Try again when it has ended.") from None
        note(f"Waiting for another run to finish with {root}")
        lock.acquire()
    try:
        for folders in ("corpus", "cache", "cache/*", "cache/*/*", "rounds/*/*"):
            for abandoned in root.glob(f"{folders}/{PARTIAL}*"):
                # `explain` and `export` take no lock, and may be writing to the cache now.
                if (
                    abandoned.parent.name not in ("frames", "index")
                    or time.time() - abandoned.stat().st_mtime > 60
                ):
                    remove(abandoned)
        yield
    finally:
        lock.release()
