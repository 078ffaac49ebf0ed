"""The refresh flow: raw text in, a version out."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import TypeVar

from prefect import flow

from bitextile.flows.steps import running
from bitextile.pipeline import publishing
from bitextile.pipeline import refresh as steps
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.lock import exclusive

Key = TypeVar("Key")
Value = TypeVar("Value")


@flow(name="refresh", persist_result=False)
def refresh(workspace: str) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version."""
    space = Workspace(workspace)
    space.check()
    with exclusive(space.root), running(space) as run:
        texts = run.each(steps.read_text, space.texts)
        given = run.each(steps.read_bitext, space.bitexts)
        holdouts = run.once(steps.read_holdouts)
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
        splits = run.once(publishing.split, checked, holdouts)
        return run.once(publishing.publish, texts, checked, splits)


def only(results: Mapping[Key, Value], keys: Iterable[Key]) -> dict[Key, Value]:
    """The results that a task needs, so that the graph shows it waiting for no others."""
    return {key: results[key] for key in keys if key in results}
