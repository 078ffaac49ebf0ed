"""The refresh graph: raw text in, a version out."""

from itertools import product

from bitextile.engine.runner import Runner
from bitextile.refresh import changes, gates, publish, split, steps
from bitextile.refresh.publish import Refreshed
from bitextile.refresh.synthetic import check_synthetic
from bitextile.workspace.workspace import Workspace

STAGES = 15


def refresh(run: Runner, workspace: Workspace, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version."""
    w, start = workspace, run.once(changes.look_for_changes, workspace)
    if start.unchanged:
        return start.unchanged
    passed = run.once(gates.check_sources, w, accept)
    texts = run.each(steps.read_text, {x: (w, x) for x in w.texts})
    given = run.each(steps.read_bitext, {p: (w, p) for p in w.bitexts})
    held = run.once(steps.read_holdouts, w)
    embedded = run.parts(
        steps.embed, {x: [(w, x, *a) for a in steps.embedding_parts(texts[x])] for x in w.embedded}
    )
    shards = run.each(steps.shard, {x: (w, x, embedded[x]) for x in w.embedded})
    searches = run.parts(
        steps.search,
        {p: [(w, p, *a) for a in product(shards[p[0]], shards[p[1]])] for p in w.mined},
    )
    mined = run.each(steps.mine, {p: (w, p, texts, searches[p]) for p in w.mined})
    accepted = run.each(steps.accept, {p: (w, p, texts, mined) for p in w.hub_pairs})
    checked = run.each(steps.check, {p: (w, p, given.get(p, []), accepted.get(p)) for p in w.pairs})
    splits = run.once(split.split, w, checked, held)
    real = texts, checked, held, splits
    synthetic = run.each(check_synthetic, {p: (w, p, *real) for p in w.synthetic})
    result = run.once(publish.publish, w, texts, mined, checked, splits, synthetic, passed)
    run.once(changes.index, w, result, start, texts, searches, mined)
    return result
