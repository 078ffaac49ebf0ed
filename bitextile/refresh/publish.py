"""The end of a refresh: publishing the split pairs as a version, if it passes the gates."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version as release
from pathlib import Path

import polars as pl

from bitextile.corpus.report import headline, summary
from bitextile.engine.shards import Shards
from bitextile.formats.report import page
from bitextile.refresh import gates
from bitextile.refresh import manifest as provenance
from bitextile.refresh.split import Checked, Split
from bitextile.schemas.frames import beside
from bitextile.schemas.manifest import Counts, Manifest
from bitextile.schemas.report import Section
from bitextile.schemas.tables import PAIRS, PASSED, SENTENCES, conform, with_reasons
from bitextile.storage.version import Draft, Version
from bitextile.tasks.split.held_out import IS_HOLDOUT, texts_digest
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.workspace.workspace import Workspace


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
        some = (
            part.scan().head(200).collect().sort(pl.col("src").str.len_chars(), "id")
            for part in parts
        )
        return pl.concat([PAIRS.to_frame(), *(rows[len(rows) // 2] for rows in some)])


class _UnchangedError(Exception):
    """Leaves a draft unpublished."""


def publish(
    workspace: Workspace,
    sentences: Mapping[Language, Shards],
    mined: Mapping[LanguagePair, Shards],
    checked: Checked,
    splits: Split,
    synthetic: Checked,
    accepted: list[str] | None,
) -> Refreshed:
    """Write the next version, unless it would hold the same files as the newest.

    `accepted` is what the user has let pass so far, or None if the gates are shut.
    """
    versions, previous, sections = workspace.versions, workspace.versions.newest(), []
    with suppress(_UnchangedError), versions.draft() as draft:
        manifest = _written(workspace, draft, sentences, checked, splits, synthetic)
        sound = list(previous.intact()) if previous else []
        whole = previous if previous and len(sound) == len(previous.manifest.checksums) else None
        holdouts = splits.held.filter(IS_HOLDOUT).drop_nulls("original")
        if whole and whole.manifest.checksums == manifest.checksums and not accepted:
            workspace.remembered.write(holdouts)
            raise _UnchangedError
        sections = summary(workspace, Version(draft.folder, manifest), whole, mined)
        if previous:
            found = gates.sizes(
                workspace, previous.manifest, manifest, accepted is not None, sections
            )
            manifest.accepted = [*(accepted or ()), *found]
        workspace.remembered.write(holdouts)
        draft.share(manifest.checksums, sound)
        draft.describe(manifest, page(f"Corpus {draft.name}", headline(manifest), sections))
    versions.settle()
    newest = versions.open(versions.names()[-1])
    return Refreshed(newest.folder, newest.manifest, bool(sections), sections)


def _written(
    workspace: Workspace,
    draft: Draft,
    sentences: Mapping[Language, Shards],
    checked: Checked,
    splits: Split,
    synthetic: Checked,
) -> Manifest:
    assigned, pairs, previous = splits.pairs, {}, workspace.versions.newest()
    for langs, shards in checked.items():
        name = pair_name(langs)
        pairs[name] = _write_pairs(draft, name, beside(shards, assigned))
        assigned = assigned.slice(pairs[name].read)
    return Manifest(
        version=draft.name,
        previous=previous and previous.name,
        created=datetime.now(UTC).replace(microsecond=0),
        bitextile=release("bitextile"),
        inputs=list(provenance.inputs(workspace)),
        models=provenance.used_models(workspace),
        options=workspace.config.of_corpus(),
        sentences={str(lang): _write_sentences(draft, lang, s) for lang, s in sentences.items()},
        pairs=pairs,
        synthetic={
            pair_name(k): _write_synthetic(draft, pair_name(k), s) for k, s in synthetic.items()
        },
        checksums=draft.seal(splits.sentences),
        test_sets=texts_digest(splits.held.drop_nulls("original")),
        carries_format_1_keys=bool(previous and previous.has_format_1_keys),
    )


def _write_pairs(draft: Draft, name: str, frames: Iterable[pl.DataFrame]) -> Counts:
    counts = Counts()
    for rows in frames:
        pairs = with_reasons(rows, {reason: pl.col(reason) for reason in ("holdout", "leak")})
        for (part,), group in pairs.group_by("split", maintain_order=True):
            stem = f"data/{name}/{part}" if part else f"rejected/{name}/pairs"
            draft.add(stem, conform(group, PAIRS))
        counts += Counts.of(pairs, pl.col("split").is_not_null())
    draft.flush()
    return counts


def _write_synthetic(draft: Draft, name: str, frames: Iterable[pl.DataFrame]) -> Counts:
    counts = Counts()
    for rows in frames:
        draft.add(f"synthetic/{name}/train", conform(rows.filter(PASSED), PAIRS))
        draft.add(f"rejected/{name}/synthetic", conform(rows.filter(~PASSED), PAIRS))
        counts += Counts.of(rows, PASSED)
    draft.flush()
    return counts


def _write_sentences(draft: Draft, lang: Language, frames: Iterable[pl.DataFrame]) -> Counts:
    counts = Counts()
    for rows in frames:
        draft.add(f"rejected/{lang}/sentences", conform(rows.filter(~PASSED), SENTENCES))
        counts += Counts.of(rows, PASSED)
    draft.flush()
    return counts
