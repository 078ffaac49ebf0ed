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
from bitextile.storage.lock import exclusive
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
    """Return the names that point at versions in the workspace `folder`.

    `latest` is what readers get by default, `pinned` is where a rollback holds it, and `tags` maps
    each tag to its version.

    >>> bitextile.pointers("work")
    Pointers(latest='v0001', pinned=None, tags={})
    """
    stored = Workspace(folder).versions
    return Pointers(stored.latest(), stored.pinned(), stored.tags())


def explain(query: str, folder: str | Path = ".") -> explaining.Story:
    """Tell where a sentence or a pair came from, and what became of it.

    `query` is a whole sentence or a pair's id, and `folder` is the workspace. Returns the `pairs`
    that hold it, its lines in monolingual text as `sentences`, and the `holdouts` that keep it out
    of training.

    >>> bitextile.explain("请出示您的身份证件。", "work").pairs[0].source
    'memory/zh-en.tsv:1'
    """
    return explaining.explain(Workspace(folder), query)


def diff(
    old: str, new: str | None = None, folder: str | Path = ".", *, output: str | Path | None = None
) -> diffing.Diff:
    """Compare version `old` with version `new`, which is by default the latest.

    `folder` is the workspace. Returns the `inputs`, `options` and `models` that differ, and a lazy
    frame of the added and removed `pairs`, each with its `change` and `cause`. `output` is a file
    to write those pairs to as well.

    >>> bitextile.diff("v0001", folder="work").pairs.collect().is_empty()
    True
    """
    workspace = Workspace(folder)
    if output:
        workspace.refuse_as_output(Path(output))
        check_outputs((), output)
    changes = diffing.between(workspace.versions.open(old), workspace.versions.open(new))
    if output:
        write_frames(changes.pairs, output, ("src", "tgt", "change", "cause", "reasons", "source"))
    return changes


def verify(version: str | None = None, folder: str | Path = ".") -> verifying.Verified:
    """Check the checksums, schemas, row counts and leaks of a `version`, by default of all.

    `folder` is the workspace. Returns the `versions` that were checked and their `problems`. `ok`
    is true if there are none.

    >>> bitextile.verify(folder="work").ok
    True
    """
    return verifying.verify(Workspace(folder), version)


def tag(version: str, name: str, folder: str | Path = ".") -> str:
    """Give a `version` a `name`. A tagged version is never pruned.

    `folder` is the workspace. Returns the version that was tagged.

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
    """Point LATEST at a `version`, where it stays until `release` is called.

    `folder` is the workspace. Returns the version that LATEST now names.

    >>> bitextile.rollback("1", "work")
    'v0001'
    """
    return Workspace(folder).versions.pin(version)


def release(folder: str | Path = ".") -> str:
    """End a rollback, so that LATEST follows the newest version again.

    `folder` is the workspace. Returns the version that LATEST now names.

    >>> bitextile.release("work")
    'v0001'
    """
    return Workspace(folder).versions.release()


def lift(holdout: str | Path, folder: str | Path = ".", *, translations: bool = False) -> int:
    """Release the sentences that the file `holdout` no longer lists, and return how many.

    Until then they and their translations stay out of training. With `translations`, forget and
    count only the file's translations, as when some were wrong. `folder` is the workspace.

    >>> _ = Path("work/holdout/test.zh").write_text("只留下这一句话。")
    >>> bitextile.lift("holdout/test.zh", "work")
    3
    """
    workspace = Workspace(folder)
    with exclusive(workspace.root):
        return workspace.holdouts.lift(holdout, translations=translations)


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
    return pruning.prune(Workspace(folder), keep, source, delete)
