"""Commands on a workspace."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import bitextile
from bitextile.cli.arguments import Folder
from bitextile.cli.printing import counted, table
from bitextile.progress import duration, note

if TYPE_CHECKING:
    from bitextile.pipeline.publishing import Refreshed

_SAMPLES = 4


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to make it.")] = Path(),
    example: Annotated[bool, Option("--example", help="Add the sample texts.")] = False,
) -> None:
    """Make a workspace with a commented configuration."""
    file = bitextile.init(folder, example=example)
    then = "Now run" if example else "Name your languages and files there, then run"
    print(f"Wrote {file}. {then}: bitextile refresh -C {shlex.quote(str(folder))}")


def plan(folder: Folder = Path()) -> None:
    """Show the directions to mine, why each is there, and how long it will take."""
    found = bitextile.plan(folder)
    mined = [direction for direction in found.directions if direction.why]
    table(("Language", "Name", "Lines"), ((str(k), k.name, n) for k, n in found.lines.items()))
    if mined:
        print()
        table(("Direction", "Why"), (("-".join(map(str, d.langs)), d.why or "") for d in mined))
    left = ["-".join(map(str, d.langs)) for d in found.directions if not d.why]
    print(
        f"\n{len(mined)} of {len(found.directions)} directions are mined, each both ways.", end=" "
    )
    print(f"{len(left)} saved" + (f": {', '.join(left)}" if left else "."))
    if left and found.bridged:
        print(f"{found.bridged} of those still get the pairs that a hub proposes.")
    for lang in found.lines:
        if not lang.encoded:
            print(f"{lang} is not mined: the encoder cannot read its script.")
    print(
        f"Estimated time here, with an empty cache: {duration(found.embedding_seconds)} to embed "
        f"and {duration(found.search_seconds)} to search."
    )


def refresh(folder: Folder = Path()) -> None:
    """Mine, check and split the sources, and publish what changed as a new version."""
    from bitextile.pipeline.workspace import Workspace

    workspace = Workspace(folder)
    workspace.check()  # Prefect takes seconds to import, and a mistake should not wait for it.
    for lang in workspace.unreadable:
        note(f"{lang} is not mined: the encoder cannot read its script.")
    note(f"Refreshing {workspace.root.resolve()}")
    result = bitextile.refresh(folder)
    if result.published:
        _summarise(result)
    else:
        print(
            f"Nothing changed, so nothing was published. {result.manifest.version} is the latest."
        )


def versions(folder: Folder = Path()) -> None:
    """List the published versions."""
    manifests = bitextile.versions(folder)
    if not manifests:
        print("There are no versions yet. Publish one with: bitextile refresh")
        return
    table(
        ("Version", "Published (UTC)", "Pairs", "Train", "Dev", "Test", "Rejected"),
        (
            (
                m.version,
                f"{m.created:%Y-%m-%d %H:%M}",
                m.total.kept,
                *m.total.sizes,
                m.total.rejected,
            )
            for m in manifests
        ),
    )


def _summarise(result: "Refreshed") -> None:
    manifest = result.manifest
    place = os.path.relpath(result.folder)
    print(f"Published {manifest.version}: {counted(manifest.total.kept, 'pair')} in {place}\n")
    if manifest.sentences:
        table(
            ("Language", "Sentences", "Rejected", "Why"),
            ((name, c.kept, c.rejected, c.why) for name, c in manifest.sentences.items()),
        )
        print()
    table(
        ("Pair", "Train", "Dev", "Test", "Expected precision", "Rejected", "Why"),
        ((name, *c.sizes, c.precision, c.rejected, c.why) for name, c in manifest.pairs.items()),
    )
    for pair in result.samples(_SAMPLES).iter_rows(named=True):
        print(f"\n{pair['origin']}, from {pair['source']}")
        print(f"  {pair['src_lang']}  {pair['src']}\n  {pair['tgt_lang']}  {pair['tgt']}")


COMMANDS = (init, plan, refresh, versions)
