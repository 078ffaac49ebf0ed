"""The backtranslate graph: rounds of translating and training, and then a refresh with the best."""

from dataclasses import dataclass

from bitextile.backtranslation import rounds, summary
from bitextile.backtranslation.context import Context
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
    pairs = rounds.plan(workspace)
    if not workspace.versions.names():
        run.subflow(refresh, Workspace(workspace.root))
    context = Context.of(workspace)
    begun = run.each(rounds.begin, {langs: (context, langs) for langs in pairs})
    loops = [_run_loop(run, context, langs, loop) for langs, loop in begun.items() if loop]
    if not loops:
        raise InputError(
            "There is nothing to back-translate. A language pair needs training and dev "
            "pairs, and [[text]] that is in no pair."
        )
    return Backtranslated(loops, run.subflow(refresh, Workspace(workspace.root)))


def _run_loop(run: Runner, context: Context, langs: LanguagePair, loop: Loop) -> Loop:
    """Round 0 trains the baselines. Each later one back-translates, and continues the last models."""
    directions = [langs, langs[::-1]]
    while not loop.finished:
        with_model = directions if loop.rounds else []
        files = run.each(rounds.translate, {d: (context, d, loop) for d in with_model})
        results = run.each(rounds.train, {d: (context, d, loop, files.get(d)) for d in directions})
        label = summary.round_name(len(loop.rounds)).lower()
        loop = run.once(rounds.compare, context, loop, results, label=label)
        run.show([summary.section(loop)])
    return loop
