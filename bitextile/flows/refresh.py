"""The refresh flow: raw text in, a version out."""

from prefect import flow

from bitextile.flows.steps import each, once
from bitextile.pipeline import publishing
from bitextile.pipeline import refresh as steps
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.lock import exclusive


@flow(name="refresh", persist_result=False)
def refresh(workspace: str) -> Refreshed:
    """Mine, check and split a workspace's sources, and publish what changed as a new version."""
    space = Workspace(workspace)
    space.check()
    with exclusive(space.root):
        texts = each(steps.read_text, space, dict.fromkeys(space.texts, ()))
        given = each(steps.read_bitext, space, dict.fromkeys(space.bitexts, ()))
        holdouts = once(steps.read_holdouts, space)
        embedded = each(steps.embed, space, {lang: [texts[lang]] for lang in space.embedded})
        mined = each(
            steps.mine, space, {(a, b): [embedded[a], embedded[b]] for a, b in space.mined}
        )
        checked = each(
            steps.check, space, {p: [given.get(p, []), mined.get(p)] for p in space.pairs}
        )
        splits = once(publishing.split, space, checked, holdouts)
        return once(publishing.publish, space, texts, checked, splits)
