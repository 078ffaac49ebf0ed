"""The select graph: choose what annotators should do next, and make batches of it."""

from typing import Any

from bitextile.annotation import selecting, summary
from bitextile.engine.runner import Runner
from bitextile.workspace.workspace import Workspace

STAGES = 2


def select(run: Runner, workspace: Workspace, options: dict[str, Any] | None = None) -> list[int]:
    """Make a batch for each direction, and give their numbers. `options` override [select]."""
    own = workspace.select_options(options or {})
    ways = selecting.directions(workspace, own)
    chosen = run.each(selecting.choose, {way: (workspace, way, own) for way in ways})
    made = run.each(selecting.prepare, {way: (workspace, way, own, chosen[way]) for way in ways})
    run.show(summary.sections(workspace.log))
    return [number for number in made.values() if number]
