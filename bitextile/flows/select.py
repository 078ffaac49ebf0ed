"""The select flow: choose what annotators should do next, and make batches of it."""

from typing import Any

from prefect import flow

from bitextile.flows import dashboard
from bitextile.flows.steps import running
from bitextile.pipeline.annotation import selecting as steps
from bitextile.pipeline.annotation import summary


@flow(name="select", persist_result=False)
def select(workspace: str, options: dict[str, Any] | None = None) -> list[int]:
    """Make a batch for each direction, and give their numbers. `options` override [select]."""
    with running(workspace, stages=2, pairs=False) as run:
        own = run.workspace.select_options(options or {})
        ways = steps.directions(run.workspace, own)
        chosen = run.each(steps.choose, ways, lambda way: [own])
        made = run.each(steps.prepare, ways, lambda way: [own, chosen[way]])
        dashboard.show(summary.sections(run.workspace.log))
        return [number for number in made.values() if number]
