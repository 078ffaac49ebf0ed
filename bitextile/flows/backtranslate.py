"""The backtranslate flow: rounds of translating and training, and then a refresh with the best."""

from prefect import flow

from bitextile.flows.graphs import backtranslate as graph
from bitextile.flows.steps import running


@flow(name="backtranslate", persist_result=False)
def backtranslate(workspace: str) -> graph.Backtranslated:
    """Improve both directions of each language pair on each other's translations."""
    with running(workspace, graph.STAGES) as (run, opened):
        return graph.backtranslate(run, opened)
