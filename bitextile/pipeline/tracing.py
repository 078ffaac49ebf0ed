"""The first and last steps of a refresh, which let the next one see at once that nothing is new."""

from collections.abc import Mapping
from dataclasses import dataclass

from bitextile.pipeline import provenance
from bitextile.pipeline.corpus import finding
from bitextile.pipeline.publishing import Refreshed
from bitextile.pipeline.scoring import readable
from bitextile.pipeline.searching import Searched, layout_of
from bitextile.pipeline.workspace import Workspace
from bitextile.storage import trace
from bitextile.storage.cache import Shards
from bitextile.storage.trace import Mining, Trace, entry
from bitextile.storage.version import Version
from bitextile.text.languages import Language, LanguagePair


@dataclass(frozen=True)
class Start:
    time: float
    fingerprint: str
    unchanged: Refreshed | None = None
    """The result, if it is already known."""


def look_for_changes(workspace: Workspace) -> Start:
    """Compare the sources, options, models and cache with those of the last refresh."""
    cache, newest = workspace.cache, workspace.versions.newest()
    fingerprint, last, result = provenance.fingerprint(workspace), Trace.read(cache), None
    same = last and last.fingerprint.startswith(fingerprint)
    if (
        same
        and last
        and newest
        and last.fingerprint.endswith(
            trace.condition(cache, newest.folder, workspace.remembered.file)
        )
    ):
        workspace.versions.settle()
        result = Refreshed(newest.folder, newest.manifest, published=False)
    return Start(trace.now(cache), fingerprint, result)


def index(
    workspace: Workspace,
    result: Refreshed,
    start: Start,
    texts: Mapping[Language, Shards],
    searches: Mapping[LanguagePair, list[Searched]],
    mined: Mapping[LanguagePair, Shards],
) -> None:
    """Index the version for `explain`, and record what this refresh used."""
    cache, version = workspace.cache, Version(result.folder, result.manifest)
    list(finding.indexes(cache, version, version.parts(*finding.SEARCHED)))
    tools, scored = workspace.tools, filter(readable, workspace.pairs)
    stores = [own for langs in scored for own in tools.scorer.stores(langs)]
    for lang in workspace.embedded:
        stores += [tools.vectors(lang).store, layout_of(tools, lang)]
    workspace.versions.note_sources({f.path: f.sha256 for f in provenance.inputs(workspace)})
    Trace(
        started=start.time,
        fingerprint=start.fingerprint
        + trace.condition(cache, version.folder, workspace.remembered.file),
        stores=sorted({store.folder.name for store in stores}),
        sentences={lang.code: entry(shards) for lang, shards in texts.items()},
        mining=[
            Mining(
                langs=(langs[0].code, langs[1].code),
                mined=entry(shards),
                threshold=workspace.config.mining.threshold(shards.columns("probability")),
                searches=[
                    (entry(s.shards[0]), entry(s.shards[1]), entry(s.neighbours))
                    for s in searches[langs]
                ],
            )
            for langs, shards in mined.items()
        ],
    ).write(cache)
