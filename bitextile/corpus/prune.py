"""Freeing old versions and cache, and taking a withdrawn source's text out of the cache."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from bitextile.corpus import index
from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.formats.atomic import remove
from bitextile.refresh.trace import Trace
from bitextile.storage.lock import exclusive
from bitextile.storage.version import Version
from bitextile.text.hashing import PAIR_HASH, hashed
from bitextile.workspace.workspace import Workspace

KEPT_VERSIONS = 5
_DAMAGE = OSError, pl.exceptions.PolarsError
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
    cache = workspace.cache
    if not (trace := Trace.read(cache)):
        return []
    indexes = {place for version in left for place in index.places(cache, version)}
    stale = [entry for entry in cache.entries() if entry.stat().st_mtime < trace.started]
    stores = [store.folder for store in cache.stores() if store.folder.name not in trace.stores]
    return [entry for entry in (*stale, *stores) if entry not in indexes]


def _from(workspace: Workspace, source: str) -> pl.Expr:
    """Whether a row is from a file, or from those of a glob, that the configuration no longer has."""
    root = workspace.root.resolve()
    # It may be named from the workspace or from here.
    wanted = {os.path.normpath(base / Path(source).expanduser()) for base in (root, Path.cwd())}

    def matching(names: Iterable[str]) -> list[str]:
        whole = {name: os.path.normpath(root / name) for name in names}
        return sorted(
            n for n, path in whole.items() if any(path == w or fnmatchcase(path, w) for w in wanted)
        )

    if used := matching(name for found in workspace.inputs for name in found.names):
        raise InputError(
            f"{used[0]} is still a source, so the next refresh would bring it back.\n"
            "Delete it, or take it out of bitextile.toml."
        )
    manifests = (workspace.versions.open(name).manifest for name in workspace.versions.names())
    known = {file.path for manifest in manifests for file in manifest.inputs}
    files = pl.col("source").str.split(" + ").explode().str.replace(r":[^:]*$", "").unique()
    for rows in _sourced(workspace.cache.entries()):
        with suppress(*_DAMAGE):
            known.update(rows.select(files.drop_nulls()).collect()["source"])
    if not (names := matching(known)):
        raise InputError(
            f"Neither a version nor the cache knows a source {source}. Check its name."
        )
    return pl.col("source").str.contains(rf"(?:^| \+ )(?:{'|'.join(map(pl.escape_regex, names))}):")


def _rows_from(version: Version, withdrawn: pl.Expr) -> int:
    parts = version.parts(*index.SEARCHED)
    return sum(part.scan().select(withdrawn.sum()).collect().item() for part in parts)


def _may_hold(entry: Path, withdrawn: pl.Expr) -> bool:
    """Text that does not say where it is from is quick to read again, so it goes too."""
    shards = Cache(entry.parents[1]).listed(entry) or Shards()
    try:
        columns = next(shards.scans()).collect_schema()
        if "source" in columns:
            return bool(shards.count(withdrawn))
    except (*_DAMAGE, StopIteration):
        return True
    return "text" in columns or "src" in columns


def _sourced(entries: Iterable[Path]) -> Iterator[pl.LazyFrame]:
    """The frames whose rows say where they are from."""
    for rows in Shards.joined(Cache(e.parents[1]).listed(e) or Shards() for e in entries).scans():
        with suppress(*_DAMAGE):
            if "source" in rows.collect_schema():
                yield rows


def _hashes(entries: Iterable[Path], where: pl.Expr) -> pl.Series:
    """The hashes that the vectors and scores of some rows are stored under."""
    found = [_NONE]
    for rows in _sourced(entries):
        pair = hashed(pl.col("src")), hashed(pl.col("tgt")), PAIR_HASH.alias("pair")
        with suppress(*_DAMAGE):
            hashes = rows.filter(where).select(pair if "src" in rows.collect_schema() else "hash")
            found += hashes.collect().get_columns()
    return pl.concat(found)


def _freed(folders: Iterable[Path], left: Iterable[Version]) -> int:
    def sizes(folders: Iterable[Path]) -> dict[int, int]:
        found = (file.stat() for folder in folders for file in folder.rglob("*") if file.is_file())
        return {stat.st_ino: stat.st_size for stat in found}

    shared = sizes(version.folder for version in left)
    return sum(size for inode, size in sizes(folders).items() if inode not in shared)
