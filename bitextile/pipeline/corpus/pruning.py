"""Freeing old versions and cache, and taking a withdrawn source's text out of the cache."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.atomic import remove
from bitextile.pipeline.corpus import finding
from bitextile.pipeline.scoring import PAIR_HASH, readable
from bitextile.pipeline.searching import layout_of
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.cache import Shards
from bitextile.storage.lock import exclusive
from bitextile.storage.trace import Trace
from bitextile.storage.version import Version
from bitextile.text.hashing import hashed

KEPT_VERSIONS = 5
_NONE = pl.Series("hash", dtype=pl.UInt64)


@dataclass(frozen=True)
class Pruned:
    versions: list[str]
    cache: list[Path]
    """The versions and cache entries that go."""
    freed: int
    """In bytes. A file that a remaining version shares frees nothing."""
    holders: dict[str, int]
    """The remaining versions that hold rows of the withdrawn source, and how many."""


def prune(
    folder: str | Path = ".",
    *,
    keep: int | None = None,
    source: str | None = None,
    delete: bool = False,
) -> Pruned:
    """Find what can go, and with `delete` delete it.

    That is what the last refresh did not use, and all but the newest `keep` versions. The latest
    and the tagged ones always stay. With a withdrawn `source` it is that file's text instead, and
    no version goes unless `keep` is given.
    """
    workspace = Workspace(folder)
    stored, cache = workspace.versions, workspace.cache
    if keep is not None and keep < 1:
        raise InputError("At least the newest version stays. Keep 1 or more.")
    with exclusive(workspace.root), stored.naming():
        names, named = stored.names(), {stored.latest(), stored.pinned(), *stored.tags().values()}
        count = keep or (len(names) if source else KEPT_VERSIONS)
        old = [name for name in names[:-count] if name not in named]
        left = [stored.open(name) for name in names if name not in old]
        entries, holders = cache.entries(), {}
        if source:
            withdrawn = _from(workspace, source)
            holders = {v.name: count for v in left if (count := _rows_from(v, withdrawn))}
            unused = [entry for entry in entries if _may_hold(entry, withdrawn)]
        else:
            unused = _unused(workspace, left)
        folders = [*(stored.folder / name for name in old), *unused]
        result = Pruned(old, unused, _freed(folders, left), holders)
        if delete:
            if source:
                lost = _hashes(unused, withdrawn)
                gone = lost.filter(~lost.is_in(_hashes(entries, ~withdrawn).implode()))
                for store in cache.stores():
                    store.forget(gone)
            for name in old:
                stored.delete(name)
            for entry in unused:
                remove(entry)
        return result


def _unused(workspace: Workspace, left: Sequence[Version]) -> list[Path]:
    """The entries that no run has used since the last whole refresh began, and other models' rows."""
    cache, tools = workspace.cache, workspace.tools
    if not (trace := Trace.read(cache)):
        return []
    stores = [
        *(
            own
            for lang in workspace.embedded
            for own in (tools.vectors(lang).store, layout_of(tools, lang))
        ),
        *(
            own
            for langs in workspace.pairs
            if readable(langs)
            for own in tools.scorer.stores(langs)
        ),
    ]
    used = {store.folder for store in stores} | {p for v in left for p in finding.places(cache, v)}
    stale = [entry for entry in cache.entries() if entry.stat().st_mtime < trace.started]
    return [entry for entry in (*stale, *(s.folder for s in cache.stores())) if entry not in used]


def _from(workspace: Workspace, source: str) -> pl.Expr:
    """Whether a row is from a file, or from those of a glob, that the configuration no longer has."""
    source = Path(source).as_posix()

    def matching(names: Iterable[str]) -> list[str]:
        return sorted({name for name in names if name == source or fnmatchcase(name, source)})

    if used := matching(name for found in workspace.inputs for name in found.names):
        raise InputError(
            f"{used[0]} is still a source, so the next refresh would bring it back.\n"
            "Delete it, or take it out of bitextile.toml."
        )
    manifests = (workspace.versions.open(name).manifest for name in workspace.versions.names())
    names = matching(file.path for manifest in manifests for file in manifest.inputs) or [source]
    return pl.col("source").str.contains(rf"(?:^| \+ )(?:{'|'.join(map(pl.escape_regex, names))}):")


def _rows_from(version: Version, withdrawn: pl.Expr) -> int:
    parts = version.parts(*finding.SEARCHED)
    return sum(part.scan().select(withdrawn.sum()).collect().item() for part in parts)


def _may_hold(entry: Path, withdrawn: pl.Expr) -> bool:
    """Text that does not say where it is from is quick to read again, so it goes too."""
    shards = Shards((entry,))
    try:
        columns = next(shards.scans()).collect_schema()
        if "source" in columns:
            return bool(shards.count(withdrawn))
    except (OSError, StopIteration, pl.exceptions.PolarsError):
        return True
    return "text" in columns or "src" in columns


def _hashes(entries: Iterable[Path], where: pl.Expr) -> pl.Series:
    """The hashes that the vectors and scores of some rows are stored under."""
    found = [_NONE]
    for rows in (rows for entry in entries for rows in Shards((entry,)).scans()):
        with suppress(OSError, pl.exceptions.PolarsError):
            if "source" in (columns := rows.collect_schema()):
                pair = (hashed(pl.col("src")), hashed(pl.col("tgt")), PAIR_HASH.alias("pair"))
                found += (
                    rows.filter(where)
                    .select(pair if "src" in columns else "hash")
                    .collect()
                    .get_columns()
                )
    return pl.concat(found)


def _freed(folders: Iterable[Path], left: Iterable[Version]) -> int:
    def sizes(folders: Iterable[Path]) -> dict[int, int]:
        found = (file.stat() for folder in folders for file in folder.rglob("*") if file.is_file())
        return {stat.st_ino: stat.st_size for stat in found}

    shared = sizes(version.folder for version in left)
    return sum(size for inode, size in sizes(folders).items() if inode not in shared)
