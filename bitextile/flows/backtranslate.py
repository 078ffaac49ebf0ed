"""The backtranslate flow: rounds of translating and training, and then a refresh with the best."""

from dataclasses import dataclass

from prefect import flow

from bitextile.errors import InputError
from bitextile.flows import dashboard
from bitextile.flows.refresh import refresh
from bitextile.flows.steps import Run, running
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.translation import rounds as steps
from bitextile.pipeline.translation.summary import section
from bitextile.storage.rounds import Loop
from bitextile.text.languages import LanguagePair


@dataclass(frozen=True)
class Backtranslated:
    loops: list[Loop]
    refreshed: Refreshed


@flow(name="backtranslate", persist_result=False)
def backtranslate(workspace: str) -> Backtranslated:
    """Improve both directions of each language pair on each other's translations."""
    with running(workspace, stages=16) as run:
        pairs = steps.check(run.workspace)
        if not run.workspace.versions.names():
            refresh(workspace)
        begun = run.each(steps.begin, pairs)
        if not (loops := [_rounds(run, langs, loop) for langs, loop in begun.items() if loop]):
            raise InputError(
                "There is nothing to back-translate. A language pair needs training and dev "
                "pairs, and [[text]] that is in no pair."
            )
        return Backtranslated(loops, refresh(workspace))


def _rounds(run: Run, langs: LanguagePair, loop: Loop) -> Loop:
    while not loop.finished:
        loop = _round(run, [langs, langs[::-1]], loop)
        dashboard.show([section(loop)])
    return loop


def _round(run: Run, ways: list[LanguagePair], loop: Loop) -> Loop:
    rows = run.each(steps.translate, ways if loop.rounds else [], lambda way: [loop])
    results = run.each(steps.train, ways, lambda way: [loop, rows.get(way)])
    return run.once(steps.compare, loop, results, label=steps.round_name(len(loop.rounds)).lower())
