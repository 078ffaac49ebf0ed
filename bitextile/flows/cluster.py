"""Running tasks on a Ray cluster whose workers share the workspace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from prefect import Task
from prefect.futures import as_completed
from prefect.utilities.callables import get_call_parameters

from bitextile.errors import InputError
from bitextile.workspace.config import RayOptions


@contextmanager
def on_ray(
    options: RayOptions,
) -> Iterator[Callable[[Iterable[tuple[Task[Any, Any], Sequence[object]]]], list[Any]]]:
    try:
        from prefect_ray import RayTaskRunner
        from prefect_ray.context import remote_options
    except ImportError:
        raise InputError(
            'runner = "ray" needs prefect-ray. '
            "Install it, in Bitextile's folder, with: pip install '.[ray]'"
        ) from None

    def execute(calls: Iterable[tuple[Task[Any, Any], Sequence[object]]]) -> list[Any]:
        futures = [runner.submit(t, get_call_parameters(t.fn, tuple(a), {})) for t, a in calls]
        for future in as_completed(futures):
            future.result()  # The first failure ends the run, without waiting for the rest.
        return [future.result() for future in futures]

    local = {} if options.address else {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    # With max_calls=0 a worker lives on, and keeps its model, even after a task on a GPU.
    resources = {
        "num_cpus": options.cpus,
        "num_gpus": options.gpus,
        "max_calls": 0,
        "max_retries": 0,
    }
    with RayTaskRunner(options.address or "local", local) as runner, remote_options(**resources):
        yield execute
