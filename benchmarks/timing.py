"""Timing whole processes."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

BITEXTILE = (sys.executable, "-m", "bitextile")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def timed(*command: object, **options: Any) -> Cost:
    """The wall time and peak memory of a command, which must succeed."""
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)
