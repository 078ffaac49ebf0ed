"""Checking published versions against their manifests and their promises."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.errors import InputError
from bitextile.schemas.tables import PAIRS_BY_FORMAT, SENTENCE_SPLITS, SENTENCES_BY_FORMAT
from bitextile.storage.version import (
    DATA,
    REJECTED,
    REJECTED_SENTENCES,
    REJECTED_SYNTHETIC,
    SENTENCE_SPLITS_FILES,
    SYNTHETIC,
    Part,
    Version,
)
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut
from bitextile.workspace.held_out import held_out, leaks
from bitextile.workspace.workspace import Workspace


@dataclass(frozen=True)
class Problem:
    version: str
    check: str
    """names, manifest, checksums, schemas, accounting or leaks."""
    detail: str


@dataclass(frozen=True)
class Verified:
    versions: list[str]
    problems: list[Problem]
    unchecked: list[str]
    """Holdout files that are gone, so that only what is remembered of them was compared."""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(workspace: Workspace, version: str | None) -> Verified:
    """Check one version of a workspace, or all of them."""
    stored = workspace.versions
    names = [stored.resolve(version)] if version else stored.names()
    pointers = {"LATEST": stored.latest(), **stored.tags()}
    problems = [
        Problem(name, "names", f"{pointer} names it, and it does not exist")
        for pointer, name in pointers.items()
        if name is not None and name not in stored.names()
    ]
    held, unchecked = None, []
    try:
        held = held_out(workspace.holdouts, workspace.cache)
        unchecked = [
            f"The versions were not compared with the holdout {source.path}, which is gone, but "
            "only with what is remembered of it."
            for source in workspace.config.holdout
            if workspace.sources.has_gone(source, stored.sources())
        ]
    except InputError as error:
        unreadable = Problem(stored.names()[-1] if names else "", "leaks", str(error))
    for name in names:
        try:
            problems += _problems(stored.open(name), held)
        except InputError as error:
            problems.append(Problem(name, "manifest", str(error)))
    if held is None and not problems:  # Otherwise they name the file that cannot be read.
        problems.append(unreadable)
    return Verified(names, problems, unchecked)


def _problems(version: Version, held: HeldOut | None) -> list[Problem]:
    problems = [Problem(version.name, "checksums", detail) for detail in _checksums(version)]
    try:
        problems += [Problem(version.name, "schemas", detail) for detail in _schemas(version)]
        problems += [Problem(version.name, "accounting", detail) for detail in _accounting(version)]
        if held and not problems:
            problems += [Problem(version.name, "leaks", detail) for detail in _leaks(version, held)]
    except (InputError, OSError, pl.exceptions.PolarsError) as error:
        if not problems:  # Otherwise they name the file that cannot be read.
            problems.append(Problem(version.name, "schemas", str(error)))
    return problems


def _named(version: Version, part: Part) -> str:
    return part.path.relative_to(version.folder).as_posix()


def _checksums(version: Version) -> Iterator[str]:
    parts, intact = version.parts("*"), set(version.intact())
    for part in parts:
        if part not in intact:
            yield f"{_named(version, part)} {'has changed' if part.path.exists() else 'is missing'}"
    for path in sorted(set(version.folder.rglob("*.parquet")) - {part.path for part in parts}):
        yield f"{path.relative_to(version.folder).as_posix()} is not in the manifest"


def _schemas(version: Version) -> Iterator[str]:
    number = version.manifest.format_version
    schemas = {
        **dict.fromkeys((DATA, SYNTHETIC, REJECTED, REJECTED_SYNTHETIC), PAIRS_BY_FORMAT[number]),
        REJECTED_SENTENCES: SENTENCES_BY_FORMAT[number],
        SENTENCE_SPLITS_FILES: SENTENCE_SPLITS,
    }
    for pattern, schema in schemas.items():
        for part in version.parts(pattern):
            if part.stored().collect_schema() != schema:
                yield f"{_named(version, part)} has other columns than it should"


def _accounting(version: Version) -> Iterator[str]:
    manifest, stated, held = version.manifest, Counter[str](), Counter[str]()
    for name, counts in (
        *manifest.sentences.items(),
        *manifest.pairs.items(),
        *manifest.synthetic.items(),
    ):
        if counts.read != counts.kept + counts.rejected:
            yield f"{name}: {counts.read:,} rows were read, which is not the kept and the rejected"
        stated[f"rejected/{name}"] += counts.rejected
    for name, counts in manifest.pairs.items():
        if counts.kept != sum(counts.sizes):
            yield f"{name}: {counts.kept:,} pairs were kept, which is not the sum of its splits"
        stated.update({f"data/{name}/{split}": count for split, count in counts.splits.items()})
    stated.update({f"synthetic/{name}/train": c.kept for name, c in manifest.synthetic.items()})
    for part in version.parts("*/*/*"):
        place = "/".join(filter(None, (*part.path.parts[-3:-1], part.split)))
        rows, unexplained = (
            part.scan().select(pl.len(), (pl.col("reasons").list.len() == 0).sum()).collect().row(0)
        )
        held[place] += rows
        if unexplained and not part.split:
            yield f"{_named(version, part)} has {unexplained:,} rows with no reason"
    for place in sorted(stated | held):
        if stated[place] != held[place]:
            yield f"{place} has {held[place]:,} rows, and the manifest says {stated[place]:,}"


def _leaks(version: Version, held: HeldOut) -> Iterator[str]:
    with TemporaryDirectory(prefix="bitextile-") as cache:
        found = leaks(held, version, Cache(Path(cache)))
    name = pl.when(IS_HOLDOUT).then(pl.format("the holdout {}", "source")).otherwise("role")
    counts = found.group_by("file", name=name).agg(count=pl.n_unique("id"), first=pl.first("id"))
    for file, other, count, first in counts.sort("file", "name").iter_rows():
        yield f"{file} shares sentences with {other} in {count:,} of its pairs, first {first}"
