"""The refresh graph: raw text in, a version out."""

from functools import partial

from bitextile.corpus.report import summary
from bitextile.engine.runner import Runner
from bitextile.refresh import changes, gates, road
from bitextile.refresh.coverage import with_coverage
from bitextile.refresh.human import read_annotations
from bitextile.refresh.manifest import used_models
from bitextile.refresh.mine import mine_pairs
from bitextile.refresh.publish import Contents, Refreshed, publish
from bitextile.refresh.read import read_sources
from bitextile.refresh.split import split
from bitextile.refresh.synthetic import check_synthetic
from bitextile.workspace.held_out import read_holdouts
from bitextile.workspace.workspace import Workspace

STAGES = 21  # About how many calls it makes to the runner, for the progress bar.


def refresh(run: Runner, workspace: Workspace, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version."""
    start = run.once(changes.look_for_changes, workspace)
    if start.unchanged:
        return start.unchanged
    cache, config, models = workspace.cache, workspace.config, workspace.models
    sources, plan, versions = workspace.sources, workspace.plan, workspace.versions
    accepted = run.once(gates.check_sources, sources, versions.sources(), accept)

    # The sources of pairs: given, mined and human.
    texts, given = read_sources(run, models, sources)
    held = run.once(read_holdouts, workspace.holdouts, cache)
    texts = road.check_sentences(run, models, texts)
    mined = mine_pairs(run, models, texts, plan.mined, plan.hub_pairs)
    human, checks = read_annotations(run, models, workspace.pairs, workspace.annotated)

    # The road that they all go down.
    drafts = road.gather(workspace.pairs, given, mined.drafts, human)
    checked = road.check_pairs(run, cache, drafts, checks)
    covered = with_coverage(run, cache, checked, versions.newest())
    real = run.once(split, cache, versions, covered.pairs, held, config.splits)
    from_pairs = config.backtranslate.text == "pairs"
    synthetic = check_synthetic(run, models, workspace.synthetic, texts, real, checks, from_pairs)

    used = used_models(models, plan.embedded, checks.values())
    contents = Contents(texts, real, synthetic, used, covered.aligners)
    report = partial(summary, cache, config, plan, real.pairs, mined.candidates)
    result = run.once(publish, workspace, contents, report, accepted)
    run.once(changes.record, workspace, start, result, texts, mined)
    return result
