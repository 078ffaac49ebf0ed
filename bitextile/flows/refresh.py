"""The refresh flow: raw text in, a version out."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import TypeVar

from prefect import flow

from bitextile.flows import dashboard
from bitextile.flows.steps import running
from bitextile.pipeline import gates, publishing, splitting, tracing
from bitextile.pipeline import refresh as steps
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.translation.synthetic import check_synthetic

Key = TypeVar("Key")
Value = TypeVar("Value")


@flow(name="refresh", persist_result=False)
def refresh(workspace: str, accept: bool = False) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version.

    With `accept`, publish what the gates would stop.
    """
    with running(workspace, stages=15) as run:
        space, start = run.workspace, run.once(tracing.look_for_changes)
        if start.unchanged:
            return dashboard.refreshed(start.unchanged, space.log)
        passed = run.once(gates.check_sources, accept)
        texts = run.each(steps.read_text, space.texts)
        given = run.each(steps.read_bitext, space.bitexts)
        held = run.once(steps.read_holdouts)
        embedded = run.parts(steps.embed, space.embedded, lambda x: steps.embedding_parts(texts[x]))
        shards = run.each(steps.shard, space.embedded, lambda x: [embedded[x]])
        searches = run.parts(
            steps.search, space.mined, lambda p: product(*only(shards, p).values())
        )
        mined = run.each(steps.mine, space.mined, lambda p: [only(texts, p), searches[p]])
        accepted = run.each(
            steps.accept, space.legs, lambda p: [only(texts, p), only(mined, [p, *space.legs[p]])]
        )
        checked = run.each(steps.check, space.pairs, lambda p: [given.get(p, []), accepted.get(p)])
        splits = run.once(splitting.split, checked, held)
        real = texts, checked, held, splits
        synthetic = run.each(check_synthetic, space.synthetic, lambda way: real)
        result = run.once(publishing.publish, texts, mined, checked, splits, synthetic, passed)
        run.once(tracing.index, result, start, texts, searches, mined)
        return dashboard.refreshed(result, space.log)


def only(results: Mapping[Key, Value], keys: Iterable[Key]) -> dict[Key, Value]:
    """The results that a task needs, so that the graph shows it waiting for no others."""
    return {key: results[key] for key in keys if key in results}
