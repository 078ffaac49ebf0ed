"""The end of a refresh: splitting the checked pairs, and publishing them as a version."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.pipeline import provenance
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.frames import beside
from bitextile.schemas.manifest import Counts, Manifest
from bitextile.schemas.tables import PAIRS, PASSED, SENTENCES, conform, with_reasons
from bitextile.storage.cache import Shards
from bitextile.storage.versions import Draft, UnchangedError
from bitextile.tasks.split import assign
from bitextile.tasks.split.members import linking, pair_members
from bitextile.text.languages import Language, LanguagePair, pair_name

Checked = Mapping[LanguagePair, Shards]


@dataclass(frozen=True)
class Refreshed:
    """The version that a refresh left as the newest."""

    folder: Path
    manifest: Manifest
    published: bool
    """False if the refresh changed nothing."""

    def samples(self, count: int) -> pl.DataFrame:
        """A training pair from each of the first few language pairs."""
        files = [
            self.folder / "data" / name / "train-00000.parquet" for name in self.manifest.pairs
        ]
        found = [file for file in files if file.exists()][:count]
        rows = (pl.read_parquet(file, n_rows=1, glob=False) for file in found)
        return pl.concat([PAIRS.to_frame(), *rows])


def split(workspace: Workspace, checked: Checked, holdouts: list[Shards]) -> Shards:
    """The split of each checked pair, then that of each sentence."""
    previous, options = workspace.versions.sentence_splits(), workspace.config.splits

    def members() -> Iterator[pl.DataFrame]:
        start = 0
        for langs, shards in checked.items():
            for pairs in shards:
                yield pair_members(pairs.with_row_index("row", start), langs)
                start += len(pairs)

    def compute() -> Iterator[pl.DataFrame]:
        pairs = sum(checked.values(), Shards()).columns(*assign.COLUMNS)
        held = pl.concat([previous["key"].clear(), *(h.columns("key")["key"] for h in holdouts)])
        links = linking(pl.concat(members()), pl.concat([held, previous["key"]]))
        splits = assign.assign(pairs, links, held, previous, options)
        yield from (splits.pairs, splits.sentences)

    newest = workspace.versions.newest()
    keys = [shards.key for shards in (*checked.values(), *holdouts)]
    return workspace.tools.cache.step(
        "splits", 1, (keys, newest and newest.checksums, options), compute
    )


def publish(
    workspace: Workspace, sentences: Mapping[Language, Shards], checked: Checked, splits: Shards
) -> Refreshed:
    """Write the next version, unless it would hold the same files as the newest."""
    versions, previous = workspace.versions, workspace.versions.newest()
    assigned, sentence_splits = splits
    try:
        with versions.draft() as draft:
            pairs = {}
            for langs, shards in checked.items():
                name = pair_name(langs)
                pairs[name] = _write_pairs(draft, name, beside(shards, assigned))
                assigned = assigned.slice(pairs[name].read)
            manifest = Manifest(
                version=draft.name,
                previous=previous.version if previous else None,
                created=datetime.now(UTC).replace(microsecond=0),
                bitextile=version("bitextile"),
                inputs=list(provenance.inputs(workspace)),
                models=provenance.models(workspace),
                options=workspace.config.model_dump(
                    mode="json", exclude={"text", "bitext", "holdout"}
                ),
                sentences={
                    str(lang): _write_sentences(draft, lang, s) for lang, s in sentences.items()
                },
                pairs=pairs,
                checksums=draft.seal(sentence_splits),
            )
            if previous and previous.checksums == manifest.checksums:
                raise UnchangedError(previous)
            if previous and previous.total.kept and not manifest.total.kept:
                raise InputError(_nothing_kept(manifest, previous))
            draft.describe(manifest)
        published = True
    except UnchangedError as unchanged:
        manifest, published = unchanged.args[0], False
    versions.point_latest(manifest.version)
    return Refreshed(versions.folder / manifest.version, manifest, published)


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


def _write_sentences(draft: Draft, lang: Language, frames: Iterable[pl.DataFrame]) -> Counts:
    counts = Counts()
    for rows in frames:
        draft.add(f"rejected/{lang}/sentences", conform(rows.filter(~PASSED), SENTENCES))
        counts += Counts.of(rows, PASSED)
    draft.flush()
    return counts


def _nothing_kept(manifest: Manifest, previous: Manifest) -> str:
    total = manifest.total
    cause = f"all {total.read:,} were rejected ({total.why})" if total.read else "none was found"
    return (
        f"No pair is left: {cause}.\nNothing was published, and {previous.version} is still the "
        "latest version. Check the sources and the rules."
    )
