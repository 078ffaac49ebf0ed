"""Inspecting, naming and pruning a workspace's published versions.

Wherever a version is asked for, it may be a name such as v0007, a number or a tag.
"""

from pathlib import Path
from typing import NamedTuple

from bitextile.api.outputs import check_outputs, write_frames
from bitextile.corpus import diff as diffing
from bitextile.corpus import explain as explaining
from bitextile.corpus import prune as pruning
from bitextile.corpus import verify as verifying
from bitextile.schemas.manifest import Manifest
from bitextile.workspace import test_sets
from bitextile.workspace.workspace import Workspace


class Pointers(NamedTuple):
    latest: str | None
    pinned: str | None
    tags: dict[str, str]


def versions(folder: str | Path = ".") -> list[Manifest]:
    """Return the manifest of each version of the workspace in `folder`, oldest first.

    >>> [manifest.version for manifest in bitextile.versions("work")]
    ['v0001']
    """
    stored = Workspace(folder).versions
    return [stored.open(name).manifest for name in stored.names()]


def pointers(folder: str | Path = ".") -> Pointers:
    """Return the versions in `folder` that LATEST, a rollback and each tag point at.

    >>> bitextile.pointers("work")
    Pointers(latest='v0001', pinned=None, tags={})
    """
    stored = Workspace(folder).versions
    return Pointers(stored.latest(), stored.pinned(), stored.tags())


def explain(query: str, folder: str | Path = ".") -> explaining.Story:
    """Tell where a sentence or a pair in the workspace in `folder` came from, and its fate.

    `query` is a whole sentence or a pair's id. Returns the `pairs` that hold it, its lines in
    monolingual text as `sentences`, and the `holdouts` that keep it out of training.

    >>> bitextile.explain("请出示您的身份证件。", "work").pairs[0].source
    'memory/zh-en.tsv:1'
    """
    return explaining.explain(query, folder)


def diff(
    old: str, new: str | None = None, folder: str | Path = ".", *, output: str | Path | None = None
) -> diffing.Diff:
    """Compare version `old` of the workspace in `folder` with `new`, by default the latest.

    Returns the `inputs`, `options` and `models` that differ, and a lazy frame of the added and
    removed `pairs`, each with its `change` and `cause`. Those are also written to any `output`.

    >>> bitextile.diff("v0001", folder="work").pairs.collect().is_empty()
    True
    """
    if output:
        Workspace(folder).refuse_as_output(Path(output))
        check_outputs((), output)
    changes = diffing.diff(old, new, folder)
    if output:
        write_frames(changes.pairs, output, ("src", "tgt", "change", "cause", "reasons", "source"))
    return changes


def verify(version: str | None = None, folder: str | Path = ".") -> verifying.Verified:
    """Check the checksums, schemas, row counts and leaks of one `version` in `folder`, or of all.

    Returns the `versions` that were checked and their `problems`. `ok` is true if there are none.

    >>> bitextile.verify(folder="work").ok
    True
    """
    return verifying.verify(version, folder)


def tag(version: str, name: str, folder: str | Path = ".") -> str:
    """Give a `version` in `folder` a `name`, which saves it from `prune`. Returns the version.

    >>> bitextile.tag("latest", "paper-2027", "work")
    'v0001'
    """
    return Workspace(folder).versions.tag(version, name)


def untag(name: str, folder: str | Path = ".") -> None:
    """Remove the tag `name` from the workspace in `folder`. Its version stays.

    >>> _ = bitextile.tag("v0001", "draft", "work")
    >>> bitextile.untag("draft", "work")
    """
    Workspace(folder).versions.untag(name)


def rollback(version: str, folder: str | Path = ".") -> str:
    """Point LATEST in `folder` at a `version` until `release` is called. Returns the version.

    >>> bitextile.rollback("1", "work")
    'v0001'
    """
    return Workspace(folder).versions.pin(version)


def release(folder: str | Path = ".") -> str:
    """End a rollback, so that LATEST in `folder` follows the newest version. Returns that version.

    >>> bitextile.release("work")
    'v0001'
    """
    return Workspace(folder).versions.release()


def lift(holdout: str | Path, folder: str | Path = ".", *, translations: bool = False) -> int:
    """Release the sentences that the file `holdout` no longer lists, and return how many.

    Until then the workspace in `folder` keeps them and their translations out of training. With
    `translations`, it forgets and counts only the file's translations, as when some were wrong.

    >>> _ = Path("work/holdout/test.zh").write_text("只留下这一句话。")
    >>> bitextile.lift("holdout/test.zh", "work")
    3
    """
    return test_sets.lift(holdout, folder, translations=translations)


def prune(
    folder: str | Path = ".",
    *,
    keep: int | None = None,
    source: str | None = None,
    delete: bool = False,
) -> pruning.Pruned:
    """Find the old versions and unused cache of the workspace in `folder`.

    Args:
        keep: How many of the newest versions stay, by default 5. The latest and those with a
            tag always do.
        source: A withdrawn file, whose text is then what leaves the cache. No version goes
            unless `keep` is given too.
        delete: Whether to delete what was found.

    Returns:
        The `versions` and `cache` entries that go, the bytes `freed`, and as `holders` the
        remaining versions that hold rows of `source`.

    >>> bitextile.prune("work", keep=1, delete=True).versions
    []
    """
    return pruning.prune(folder, keep=keep, source=source, delete=delete)
