"""The backtranslate flow: rounds of translating and training, and then a refresh with the best."""

from prefect import flow

from bitextile.flows.graphs import backtranslate as graph
from bitextile.flows.prefect_runner import run_graph


@flow(name="backtranslate", persist_result=False)
def backtranslate(workspace: str) -> graph.Backtranslated:
    """Improve both directions of each language pair on each other's translations."""
    return run_graph(graph.backtranslate, workspace)
