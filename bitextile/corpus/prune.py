"""Freeing old versions and cache, and taking a withdrawn source's text out of the cache."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.formats.atomic import remove
from bitextile.refresh.index import index_entries
from bitextile.refresh.trace import Trace
from bitextile.schemas.provenance import FILES, is_from, places_from_source
from bitextile.storage.lock import exclusive
from bitextile.storage.version import OF_ROWS, Version
from bitextile.text.hashing import PAIR_HASH, hashed
from bitextile.workspace.workspace import Workspace

KEPT_VERSIONS = 5
_DAMAGE = OSError, pl.exceptions.PolarsError
_NAMES_A_FILE = pl.any_horizontal(FILES.is_not_null())
_NO_HASHES = pl.Series("hash", dtype=pl.UInt64)


@dataclass(frozen=True)
class Pruned:
    versions: list[str]
    cache: list[Path]
    """The versions and cache entries that go."""
    freed: int
    """In bytes. A file that a remaining version shares frees nothing."""
    holders: dict[str, int]
    """The remaining versions that hold rows of the withdrawn source, and how many."""


def prune(workspace: Workspace, keep: int | None, source: str | None, delete: bool) -> Pruned:
    """Find what can go, and with `delete` delete it. `bitextile.prune` describes the arguments."""
    stored, cache = workspace.versions, workspace.cache
    if keep is not None and keep < 1:
        raise InputError("At least the newest version stays. Keep 1 or more.")
    with exclusive(workspace.root), stored.naming():
        names, named = stored.names(), {stored.latest(), stored.pinned(), *stored.tags().values()}
        count = keep or (len(names) if source else KEPT_VERSIONS)
        old = [name for name in names[:-count] if name not in named]
        left = [stored.open(name) for name in names if name not in old]
        holders, lost = {}, _NO_HASHES
        if source:
            withdrawn = is_from(_withdrawn_files(workspace, source))
            holders = {v.name: count for v in left if (count := _rows_from(v, withdrawn))}
            unused = [frame for frame in cache.frames() if _may_hold(frame, withdrawn)]
            if delete:
                lost = _hashes(unused, withdrawn)
                lost = lost.filter(
                    ~lost.is_in(_hashes(cache.frames(), _NAMES_A_FILE & ~withdrawn).implode())
                )
        else:
            unused = _unused(cache, left)
        result = Pruned(
            old, unused, _freed([*(stored.folder / n for n in old), *unused], left), holders
        )
        if delete:
            for store in cache.stores() if len(lost) else ():
                store.forget(lost)
            for name in old:
                stored.delete(name)
            for path in unused:
                remove(path)
        return result


def _unused(cache: Cache, left: Sequence[Version]) -> list[Path]:
    """What no run has used since the last whole refresh began, and other models' results.

    An entry whose frames are all in use stays too, since it costs nothing and may save work.
    """
    if not (trace := Trace.read(cache)):
        return []
    indexes = {entry for version in left for entry in index_entries(cache, version)}
    frames = {
        entry: {layer for shard in (cache.listed(entry) or Shards()).each for layer in shard.layers}
        for entry in cache.entries()
    }
    fresh = {e for e in frames if e in indexes or e.stat().st_mtime >= trace.started}
    used = {frame for entry in fresh for frame in frames[entry]}
    stale = [e for e in frames if e not in fresh and not (frames[e] and frames[e] <= used)]
    stores = [store.folder for store in cache.stores() if store.folder.name not in trace.stores]
    return [
        *stale,
        *(f for f in cache.frames() if f not in used and f.parent not in frames),
        *stores,
    ]


def _withdrawn_files(workspace: Workspace, source: str) -> list[str]:
    """The names of a file, or of those of a glob, that the configuration no longer has."""
    root = workspace.root.resolve()
    # It may be named from the workspace or from here.
    wanted = {os.path.normpath(base / Path(source).expanduser()) for base in (root, Path.cwd())}

    def matching(names: Iterable[str]) -> list[str]:
        whole = {name: os.path.normpath(root / name) for name in names}
        return sorted(
            n for n, path in whole.items() if any(path == w or fnmatchcase(path, w) for w in wanted)
        )

    if used := matching(name for file in workspace.sources.roles for name in file.names):
        raise InputError(
            f"{used[0]} is still a source, so the next refresh would bring it back.\n"
            "Delete it, or take it out of bitextile.toml."
        )
    manifests = (workspace.versions.open(name).manifest for name in workspace.versions.names())
    known = {file.path for manifest in manifests for file in manifest.inputs}
    for frame in workspace.cache.frames():
        with suppress(*_DAMAGE):
            known.update(*_scan(frame).select(FILES).unique().collect().drop_nulls())
    if not (names := matching(known)):
        raise InputError(
            f"Neither a version nor the cache knows a source {source}. Check its name."
        )
    return names


def _rows_from(version: Version, withdrawn: pl.Expr) -> int:
    parts = version.parts(*OF_ROWS)
    return sum(part.scan().select(withdrawn.sum()).collect().item() for part in parts)


def _may_hold(frame: Path, withdrawn: pl.Expr) -> bool:
    """Whether a frame has withdrawn rows, or text with no file named, which is quick to make again."""
    try:
        rows = _scan(frame)
        has_text = not {"text", "src", "tgt", "letters", "word"}.isdisjoint(rows.collect_schema())
        if has_text and _has_files(rows):
            return rows.select((withdrawn | ~_NAMES_A_FILE).any()).collect().item()
        return has_text
    except _DAMAGE:
        return True


def _hashes(frames: Iterable[Path], where: pl.Expr) -> pl.Series:
    """The hashes that the vectors and scores of some rows are stored under."""
    hashes = [_NO_HASHES]
    of_pairs = hashed(pl.col("src")), hashed(pl.col("tgt")), PAIR_HASH.alias("pair")
    for frame in frames:
        with suppress(*_DAMAGE):
            if _has_files(rows := _scan(frame)):
                columns = of_pairs if "src" in rows.collect_schema() else ["hash"]
                hashes += rows.filter(where).select(columns).collect().get_columns()
    return pl.concat(hashes)


def _scan(frame: Path) -> pl.LazyFrame:
    """A frame of the cache, which an earlier release may have left with only a `source`."""
    rows = pl.scan_ipc(frame, glob=False, hive_partitioning=False)
    is_earlier = "source" in rows.collect_schema() and frame.parent.name != "frames"
    return rows.with_columns(**places_from_source()) if is_earlier else rows


def _has_files(rows: pl.LazyFrame) -> bool:
    return bool(rows.select(FILES).collect_schema())


def _freed(paths: Iterable[Path], left: Iterable[Version]) -> int:
    def sizes(paths: Iterable[Path]) -> dict[int, int]:
        files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
        return {stat.st_ino: stat.st_size for stat in map(Path.stat, files)}

    shared = sizes(version.folder for version in left)
    return sum(size for inode, size in sizes(paths).items() if inode not in shared)
