"""The first and last steps of a refresh, which let the next one see at once that nothing is new."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bitextile.engine.cache import Cache
from bitextile.engine.scores import readable
from bitextile.engine.shards import Shards
from bitextile.engine.steps import key_of
from bitextile.models import encoder, estimator
from bitextile.refresh.manifest import input_files
from bitextile.refresh.mine import Mined
from bitextile.refresh.publish import Refreshed
from bitextile.refresh.search import layout_of
from bitextile.refresh.trace import Mining, Trace
from bitextile.text.hashing import checksum, digest
from bitextile.text.languages import Language
from bitextile.workspace.workspace import Workspace


@dataclass(frozen=True)
class Start:
    time: float
    fingerprint: str
    unchanged: Refreshed | None = None
    """The result, if nothing has changed since the last refresh."""


def look_for_changes(workspace: Workspace) -> Start:
    """Compare the sources, options, models and stored files with those of the last refresh."""
    fingerprint, last = _fingerprint(workspace), Trace.read(workspace.cache)
    newest, unchanged = workspace.versions.newest(), None
    is_same = last and last.fingerprint == fingerprint
    if last and newest and is_same and last.files == _files(workspace, newest.folder, last.ended):
        workspace.versions.settle()
        unchanged = Refreshed(newest.folder, newest.manifest, published=False)
    return Start(_now(workspace.cache), fingerprint, unchanged)


def record(
    workspace: Workspace,
    start: Start,
    result: Refreshed,
    texts: Mapping[Language, Shards],
    mined: Mined,
) -> None:
    """Note what this refresh read, used and left."""
    cache, models, config = workspace.cache, workspace.models, workspace.config
    stores = [store for langs in workspace.directions for store in models.scorer(langs).stores()]
    for lang in workspace.plan.embedded:
        stores += [models.vectors(lang).store, layout_of(cache, lang, config.search.shard_rows)]
    workspace.versions.note_sources(
        {f.path: f.sha256 for f in input_files(workspace.sources.roles)}
    )
    Trace(
        started=start.time,
        ended=(ended := _now(cache)),
        fingerprint=start.fingerprint,
        files=_files(workspace, result.folder, ended),
        stores=sorted({store.folder.name for store in stores}),
        sentences={lang.code: cache.encode(shards) for lang, shards in texts.items()},
        mining=[
            Mining(
                langs=(langs[0].code, langs[1].code),
                candidates=cache.encode(candidates),
                threshold=config.mining.threshold(candidates.columns("probability")),
                searches=[
                    (cache.encode(Shards(searched.blocks)), cache.encode(searched.neighbours))
                    for searched in mined.searches[langs]
                ],
            )
            for langs, candidates in mined.candidates.items()
        ],
    ).write(cache)


def _fingerprint(workspace: Workspace) -> str:
    """Stands for all that a refresh depends on. It is found without torch."""
    models, package = workspace.models, Path(__file__).parents[1]
    encoders = {models.vectors(lang).model for lang in workspace.plan.embedded}
    encoders |= {models.labse.model for langs in workspace.pairs if readable(langs)}
    code = sorted(file for kind in ("py", "toml", "json") for file in package.rglob(f"*.{kind}"))
    return digest(
        [
            list(map(checksum, [*code, *workspace.synthetic.values()])),
            workspace.config.model_dump(mode="json", exclude={"schedule"}),
            input_files(workspace.sources.roles),
            key_of([models.rules.of(*langs) for langs in workspace.pairs]),
            sorted(map(encoder.revision, encoders)),
            list(workspace.annotated.values()),
            models.calibrations.by_name,
            list(map(estimator.revision, models.estimators.values())),
        ]
    )


def _files(workspace: Workspace, version: Path, until: float) -> str:
    """Stands for a version's files, the record of holdouts, and what the cache held at some time."""
    cached = ((file, file.stat()) for file in workspace.cache.folder.rglob("*.arrow"))
    kept = filter(Path.is_file, (*version.rglob("*"), workspace.holdouts.record.file))
    files = [(f, stat) for f, stat in cached if stat.st_mtime <= until] + [
        (f, f.stat()) for f in kept
    ]
    return digest(
        sorted(
            (str(file.relative_to(workspace.root)), stat.st_size, stat.st_mtime_ns)
            for file, stat in files
        )
    )


def _now(cache: Cache) -> float:
    """The time by the file system's clock."""
    cache.folder.mkdir(exist_ok=True)
    cache.folder.touch()
    return cache.folder.stat().st_mtime
