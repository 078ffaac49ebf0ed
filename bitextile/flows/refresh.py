"""The refresh flow: raw text in, a version out."""

from prefect import flow

from bitextile.flows import dashboard
from bitextile.flows.graphs import refresh as graph
from bitextile.flows.steps import running
from bitextile.refresh.publish import Refreshed


@flow(name="refresh", persist_result=False)
def refresh(workspace: str, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version.

    With `accept`, publish what the gates would stop.
    """
    with running(workspace, graph.STAGES) as (run, opened):
        return dashboard.refreshed(graph.refresh(run, opened, accept), opened.log)
