"""The refresh flow: raw text in, a version out."""

from prefect import flow

from bitextile.flows.graphs import refresh as graph
from bitextile.flows.prefect_runner import run_graph
from bitextile.refresh.publish import Refreshed


@flow(name="refresh", persist_result=False)
def refresh(workspace: str, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version.

    With `accept`, publish what the gates would stop.
    """
    return run_graph(graph.refresh, workspace, accept)
