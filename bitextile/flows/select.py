"""The select flow: choose what annotators should do next, and make batches of it."""

from typing import Any

from prefect import flow

from bitextile.flows.graphs import select as graph
from bitextile.flows.prefect_runner import run_graph


@flow(name="select", persist_result=False)
def select(workspace: str, options: dict[str, Any] | None = None) -> list[int]:
    """Make a batch for each direction, and give their numbers. `options` override [select]."""
    return run_graph(graph.select, workspace, options, pairs=False)
