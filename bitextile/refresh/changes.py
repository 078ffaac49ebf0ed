"""The first and last steps of a refresh, which let the next one see at once that nothing is new."""

from collections.abc import Mapping
from dataclasses import dataclass

from bitextile.corpus import index as finding
from bitextile.engine.scores import readable
from bitextile.engine.shards import Shards
from bitextile.refresh import manifest, trace
from bitextile.refresh.publish import Refreshed
from bitextile.refresh.search import Searched, layout_of
from bitextile.refresh.trace import Mining, Trace, entry
from bitextile.storage.version import Version
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.workspace import Workspace


@dataclass(frozen=True)
class Start:
    time: float
    fingerprint: str
    unchanged: Refreshed | None = None
    """The result, if it is already known."""


def look_for_changes(workspace: Workspace) -> Start:
    """Compare the sources, options, models and cache with those of the last refresh."""
    cache, newest = workspace.cache, workspace.versions.newest()
    fingerprint, last, result = manifest.fingerprint(workspace), Trace.read(cache), None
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
    models, scored = workspace.models, filter(readable, workspace.pairs)
    stores = [own for langs in scored for own in models.scorer.stores(langs)]
    for lang in workspace.embedded:
        stores += [models.vectors(lang).store, layout_of(models, lang)]
    workspace.versions.note_sources({f.path: f.sha256 for f in manifest.inputs(workspace)})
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
