"""The select graph: choose what annotators should do next, and make batches of it."""

from typing import Any

from bitextile.annotation import batches, summary
from bitextile.corpus.pool import Pool
from bitextile.engine.runner import Runner
from bitextile.workspace.workspace import Workspace

STAGES = 2


def select(run: Runner, workspace: Workspace, options: dict[str, Any] | None = None) -> list[int]:
    """Make a batch for each direction, and return their numbers. `options` override [select]."""
    pool, log, models = Pool.of(workspace), workspace.log, workspace.models
    plan = batches.plan(workspace, pool, workspace.select_options(options or {}))
    chosen = run.each(batches.choose, {d: (pool, log, models, d, plan[d]) for d in plan})
    numbers = run.each(batches.prepare, {d: (pool, log, d, plan[d], chosen[d]) for d in plan})
    run.show(summary.sections(log))
    return [number for number in numbers.values() if number]
