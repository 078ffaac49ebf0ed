"""The refresh graph: raw text in, a version out."""

from functools import partial

from bitextile.corpus.report import summary
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards
from bitextile.refresh import changes, gates, human, read, road
from bitextile.refresh.coverage import with_coverage
from bitextile.refresh.manifest import used_models
from bitextile.refresh.mine import mine_pairs
from bitextile.refresh.publish import Contents, Refreshed, publish
from bitextile.refresh.split import split
from bitextile.refresh.synthetic import check_synthetic
from bitextile.workspace.held_out import read_holdouts
from bitextile.workspace.workspace import Workspace

STAGES = 21


def refresh(run: Runner, space: Workspace, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version."""
    start = run.once(changes.look_for_changes, space)
    if start.unchanged:
        return start.unchanged
    cache, models, config, pairs = space.cache, space.models, space.config, space.pairs
    sources, plan = space.sources, space.plan
    accepted = run.once(gates.check_sources, sources, space.versions.sources(), accept)

    texts = run.each(
        read.read_text, {x: (models, x, sources.texts[x], space.languages) for x in sources.texts}
    )
    given = run.each(
        read.read_bitext, {p: (cache, p, files) for p, files in sources.bitexts.items()}
    )
    held = run.once(read_holdouts, space.holdouts, cache)
    texts = road.check_sentences(run, models, texts)
    mined = mine_pairs(run, models, texts, plan.mined, plan.hub_pairs)
    items = {p: space.annotated.get(p, []) for p in pairs}
    translated = {p: human.translations(cache, items[p], p) for p in pairs}
    drafts = {
        p: Shards.joined(s[p] for s in (given, mined.drafts, translated) if p in s) for p in pairs
    }

    checks = run.each(human.apply_verdicts, {p: (models, p, items[p]) for p in pairs})
    checked = road.check_pairs(run, cache, drafts, checks)
    checked = with_coverage(run, cache, checked, space.versions.newest())
    real = run.once(split, cache, space.versions, checked, held, config.splits)
    from_pairs = config.backtranslate.text == "pairs"
    synthetic = check_synthetic(run, models, space.synthetic, texts, real, checks, from_pairs)

    scorers = [scorer for p in pairs if (scorer := checks[p].scorer)]
    contents = Contents(texts, real, synthetic, used_models(models, plan.embedded, scorers))
    report = partial(summary, cache, config, plan, real.pairs, mined.candidates)
    result = run.once(publish, space, contents, report, accepted)
    run.once(changes.record, space, start, result, texts, mined)
    return result
