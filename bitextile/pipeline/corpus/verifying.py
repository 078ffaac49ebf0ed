"""Checking published versions against their manifests and their promises, from the files alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bitextile.errors import InputError
from bitextile.pipeline import reading
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.tables import PAIRS, SENTENCE_SPLITS, SENTENCES
from bitextile.storage.cache import Cache
from bitextile.storage.version import (
    DATA,
    REJECTED,
    REJECTED_SENTENCES,
    REJECTED_SYNTHETIC,
    SENTENCE_SPLITS_FILE,
    SYNTHETIC,
    Part,
    Version,
)
from bitextile.tasks.split.members import published_members

_SCHEMAS = {
    **dict.fromkeys((DATA, SYNTHETIC, REJECTED, REJECTED_SYNTHETIC), PAIRS),
    REJECTED_SENTENCES: SENTENCES,
    SENTENCE_SPLITS_FILE: SENTENCE_SPLITS,
}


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
    """Holdouts that have changed or gone since a version was made, so that it was not compared."""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(version: str | None = None, folder: str | Path = ".") -> Verified:
    """Check one version of a workspace, or all of them."""
    workspace = Workspace(folder)
    stored = workspace.versions
    names = [stored.resolve(version)] if version else stored.names()
    pointers = {"LATEST": stored.latest(), **stored.tags()}
    problems = [
        Problem(name, "names", f"{pointer} names it, and it does not exist")
        for pointer, name in pointers.items()
        if name is not None and name not in stored.names()
    ]
    holdouts, unchecked = _holdouts(workspace), []
    for name in names:
        try:
            opened = stored.open(name)
        except InputError as error:
            problems.append(Problem(name, "manifest", str(error)))
            continue
        own = [file for file in opened.manifest.inputs if file.role == "holdout"]
        problems += _problems(
            opened, {f.path: holdouts[f.sha256] for f in own if f.sha256 in holdouts}
        )
        unchecked += [
            f"{name}: not compared with the holdout {file.path}, which has changed or gone."
            for file in own
            if file.sha256 not in holdouts
        ]
    return Verified(names, problems, unchecked)


def _holdouts(workspace: Workspace) -> dict[str, pl.DataFrame]:
    """The members of each holdout that can be read now, by its SHA-256."""
    found: dict[str, pl.DataFrame] = {}
    with suppress(InputError), TemporaryDirectory(prefix="bitextile-") as cache:
        for own in workspace.holdouts:
            keys = reading.read_holdout(Cache(Path(cache)), own).columns("key")
            found |= dict.fromkeys(own.digests, keys.with_columns(loose=False))
    return found


def _problems(version: Version, holdouts: dict[str, pl.DataFrame]) -> list[Problem]:
    problems = [Problem(version.name, "checksums", detail) for detail in _checksums(version)]
    try:
        problems += [Problem(version.name, "schemas", detail) for detail in _schemas(version)]
        problems += [Problem(version.name, "accounting", detail) for detail in _accounting(version)]
        problems += [Problem(version.name, "leaks", detail) for detail in _leaks(version, holdouts)]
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
    for pattern, schema in _SCHEMAS.items():
        for part in version.parts(pattern):
            if part.scan().collect_schema() != schema:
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
    stated.update({f"synthetic/{name}/train": own.kept for name, own in manifest.synthetic.items()})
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


def _leaks(version: Version, holdouts: dict[str, pl.DataFrame]) -> Iterator[str]:
    """A leak is a whole sentence of one split that is also in, or inside, a pair of another."""

    def members(part: Part) -> pl.DataFrame:
        return published_members(part.scan().with_row_index("row").collect(), version.languages)

    held = {
        split: pl.concat([_NO_MEMBERS, *map(members, version.parts(f"data/*/{split}-*"))])
        for split in ("test", "dev")
    }
    held |= holdouts
    for part in version.parts("data/*/train-*", "data/*/dev-*", SYNTHETIC):
        own = members(part)
        for name, theirs in {"test": held["test"]}.items() if part.split == "dev" else held.items():
            shared = own.join(theirs, on="key").filter(~(pl.col("loose") & pl.col("loose_right")))
            if len(shared):
                first = part.scan().slice(shared["row"].sort()[0], 1).collect()["id"][0]
                count = shared["row"].n_unique()
                yield (
                    f"{_named(version, part)} shares sentences with {name} in {count:,} of its "
                    f"pairs, first {first}"
                )


_NO_MEMBERS = pl.Schema({"row": pl.UInt32(), "key": pl.UInt64(), "loose": pl.Boolean()}).to_frame()
