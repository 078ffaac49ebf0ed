"""The backtranslate graph: rounds of translating and training, and then a refresh with the best."""

from dataclasses import dataclass

from bitextile.backtranslation import rounds
from bitextile.backtranslation.summary import section
from bitextile.engine.runner import Runner
from bitextile.errors import InputError
from bitextile.flows.graphs.refresh import refresh
from bitextile.refresh.publish import Refreshed
from bitextile.storage.rounds import Loop
from bitextile.text.languages import LanguagePair
from bitextile.workspace.workspace import Workspace

STAGES = 16


@dataclass(frozen=True)
class Backtranslated:
    loops: list[Loop]
    refreshed: Refreshed


def backtranslate(run: Runner, workspace: Workspace) -> Backtranslated:
    """Improve both directions of each language pair on each other's translations."""
    pairs = rounds.check(workspace)
    if not workspace.versions.names():
        run.subflow(refresh, Workspace(workspace.root))
    begun = run.each(rounds.begin, {langs: (workspace, langs) for langs in pairs})
    loops = [_rounds(run, workspace, langs, loop) for langs, loop in begun.items() if loop]
    if not loops:
        raise InputError(
            "There is nothing to back-translate. A language pair needs training and dev "
            "pairs, and [[text]] that is in no pair."
        )
    return Backtranslated(loops, run.subflow(refresh, Workspace(workspace.root)))


def _rounds(run: Runner, workspace: Workspace, langs: LanguagePair, loop: Loop) -> Loop:
    ways = [langs, langs[::-1]]
    while not loop.finished:
        rows = run.each(rounds.translate, {w: (workspace, w, loop) for w in ways if loop.rounds})
        results = run.each(rounds.train, {w: (workspace, w, loop, rows.get(w)) for w in ways})
        label = rounds.round_name(len(loop.rounds)).lower()
        loop = run.once(rounds.compare, workspace, loop, results, label=label)
        run.show([section(loop)])
    return loop
