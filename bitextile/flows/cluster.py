"""A Ray cluster, whose workers share the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prefect.task_runners import TaskRunner

from bitextile.errors import InputError
from bitextile.workspace.config import RayOptions


@contextmanager
def connected(options: RayOptions) -> Iterator[TaskRunner[Any]]:
    """Yield what submits tasks to the configured cluster, or to one started on this machine."""
    try:
        from prefect_ray import RayTaskRunner
        from prefect_ray.context import remote_options
    except ImportError:
        raise InputError(
            'runner = "ray" needs prefect-ray. '
            "Install it, in Bitextile's folder, with: pip install '.[ray]'"
        ) from None

    local = {} if options.address else {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    # With max_calls=0 a worker lives on, and keeps its model, even after a task on a GPU.
    with (
        RayTaskRunner(options.address or "local", local) as runner,
        remote_options(num_cpus=options.cpus, num_gpus=options.gpus, max_calls=0, max_retries=0),
    ):
        yield runner
