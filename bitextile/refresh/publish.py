"""The end of a refresh: publishing the split pairs as a version, if it passes the gates."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version as release
from pathlib import Path

import polars as pl

from bitextile.engine.shards import Shards
from bitextile.formats.report import page
from bitextile.refresh import gates
from bitextile.refresh.index import index_version
from bitextile.refresh.manifest import input_files
from bitextile.refresh.split import Split
from bitextile.refresh.write import Writer
from bitextile.schemas.manifest import Manifest, Model
from bitextile.schemas.report import Section
from bitextile.schemas.tables import PAIRS
from bitextile.storage.version import SENTENCE_SPLITS_FILES, Version, aligner_file
from bitextile.tasks.split.held_out import IS_HOLDOUT, texts_digest
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.workspace.workspace import Workspace

Report = Callable[[Version, Version | None], list[Section]]
"""Describes a new version, given the last one if that is whole."""


@dataclass(frozen=True)
class Contents:
    """What a version is to hold."""

    sentences: Mapping[Language, Shards]
    real: Split
    synthetic: Mapping[LanguagePair, Shards]
    models: dict[str, Model]
    aligners: Mapping[LanguagePair, pl.DataFrame]


@dataclass(frozen=True)
class Refreshed:
    """The version that a refresh left as the newest."""

    folder: Path
    manifest: Manifest
    published: bool
    """False if the refresh changed nothing."""
    summary: Sequence[Section] = ()

    def samples(self, count: int) -> pl.DataFrame:
        """A training pair of middling length from each of the first few language pairs."""
        parts = Version(self.folder, self.manifest).parts("data/*/train-00000.*")[:count]
        firsts = (
            part.scan().head(200).collect().sort(pl.col("src").str.len_chars(), "id")
            for part in parts
        )
        return pl.concat([PAIRS.to_frame(), *(rows[len(rows) // 2] for rows in firsts)])


class _UnchangedError(Exception):
    """Leaves a draft unpublished."""


def publish(
    workspace: Workspace, contents: Contents, report: Report, accepted: list[str] | None
) -> Refreshed:
    """Write the next version, unless it would hold the same files as the newest.

    With `--accept`, `accepted` lists what the gates have objected to so far. Without, it is None.
    """
    versions, previous = workspace.versions, workspace.versions.newest()
    sound, sections = list(previous.intact()) if previous else [], list[Section]()
    whole = previous if previous and len(sound) == len(previous.manifest.checksums) else None
    holdouts = contents.real.held.texts.filter(IS_HOLDOUT).drop_nulls("original")
    with suppress(_UnchangedError), versions.draft(sound) as draft:
        writer = Writer(workspace.cache, draft)
        manifest = _written(workspace, writer, contents, previous)
        if whole and whole.manifest.checksums == manifest.checksums and not accepted:
            workspace.holdouts.record.write(holdouts)
            raise _UnchangedError
        sections = report(Version(draft.folder, manifest), whole)
        if previous:
            options, accept = workspace.config.gates, accepted is not None
            findings = gates.check_sizes(previous.manifest, manifest, options, accept, sections)
            manifest.accepted = [*(accepted or ()), *findings]
        workspace.holdouts.record.write(holdouts)
        draft.describe(manifest, page(f"Corpus {draft.name}", manifest.headline, sections))
    versions.settle()
    newest = versions.open(versions.names()[-1])
    index_version(workspace.cache, newest, writer.indexes)
    return Refreshed(newest.folder, newest.manifest, bool(sections), sections)


def _written(
    workspace: Workspace, writer: Writer, contents: Contents, previous: Version | None
) -> Manifest:
    real, draft = contents.real, writer.draft
    carried = previous and previous.manifest.format_version > 1
    draft.add_sentence_splits(
        previous.parts(SENTENCE_SPLITS_FILES) if previous and carried else [], real.sentences
    )
    for langs, aligner in contents.aligners.items():
        draft.link(aligner_file(pair_name(langs)), draft.write(aligner))
    return Manifest(
        version=draft.name,
        previous=previous and previous.name,
        created=datetime.now(UTC).replace(microsecond=0),
        bitextile=release("bitextile"),
        inputs=input_files(workspace.sources.roles),
        models=contents.models,
        options=workspace.config.of_corpus(),
        sentences={str(k): writer.sentences(k, v) for k, v in contents.sentences.items()},
        pairs={pair_name(k): writer.pairs(k, v) for k, v in real.pairs.items()},
        synthetic={pair_name(k): writer.synthetic(k, v) for k, v in contents.synthetic.items()},
        checksums=draft.seal(),
        test_sets=texts_digest(real.held.texts.drop_nulls("original")),
        carries_format_1_keys=bool(previous and previous.has_format_1_keys),
    )
