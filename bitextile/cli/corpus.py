"""Commands that look at, and look after, what is published."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import bitextile
from bitextile.cli.arguments import Folder, Json
from bitextile.cli.printing import as_json, counted, table
from bitextile.cli.story import paragraphs

Version = Annotated[str, Argument(help="A version or a tag.")]

_PRINTED_PAIRS, _JSON_PAIRS = 5, 10_000


def versions(folder: Folder = Path()) -> None:
    """List the published versions."""
    if not (manifests := bitextile.versions(folder)):
        print("There are no versions yet. Publish one with: bitextile refresh")
        return
    latest, pinned, tags = bitextile.pointers(folder)
    names = {"LATEST (rolled back)" if pinned else "LATEST": latest, **tags}
    table(
        ("Version", "Published (UTC)", "Pairs", "Train", "Dev", "Test", "Rejected", "Names"),
        (
            (
                m.version,
                f"{m.created:%Y-%m-%d %H:%M}",
                m.total.kept,
                *m.total.sizes,
                m.total.rejected,
                ", ".join(name for name, version in names.items() if version == m.version),
            )
            for m in manifests
        ),
    )


def explain(
    query: Annotated[str, Argument(metavar="TEXT_OR_ID", help="A sentence, or a pair's id.")],
    folder: Folder = Path(),
    json: Json = False,
) -> None:
    """Tell where a sentence or a pair came from, and what became of it."""
    story = bitextile.explain(query, folder)
    as_json(story) if json else print("\n\n".join(paragraphs(story)))


def diff(
    a: Version,
    b: Annotated[str | None, Argument(help="By default the latest.")] = None,
    folder: Folder = Path(),
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write every such pair here.")
    ] = None,
    json: Json = False,
) -> None:
    """Show the pairs that were added and removed between two versions, by cause."""
    changes = bitextile.diff(a, b, folder, output=output)
    counts = changes.counts()
    totals = {c: int(counts.filter(change=c)["pairs"].sum()) for c in ("added", "removed")}
    if json:
        listed = {
            f"{c}_pairs": changes.pairs.filter(change=c).head(_JSON_PAIRS).collect().to_dicts()
            for c in totals
        }
        as_json({**vars(changes), **totals, "pairs": counts.to_dicts(), **listed})
        return
    added, removed = totals.values()
    print(
        f"From {changes.old} to {changes.new}: {counted(added, 'pair')} added, {removed:,} removed."
    )
    print(*changes.described(), "", sep="\n")
    if len(counts):
        table(("Pair", "Change", "Cause", "Pairs"), counts.rows())
    for change in totals:
        examples = changes.pairs.filter(change=change).head(_PRINTED_PAIRS).collect()
        when = "now" if change == "removed" else "was"
        for pair in examples.iter_rows(named=True):
            why = f", {when} {', '.join(pair['reasons'])}" if pair["reasons"] else ""
            print(f"\n{change} {pair['id']} ({pair['cause']}{why}), from {pair['source']}")
            print(f"  {pair['src_lang']}  {pair['src']}\n  {pair['tgt_lang']}  {pair['tgt']}")


def verify(
    version: Annotated[str | None, Argument(help="By default every version.")] = None,
    folder: Folder = Path(),
    json: Json = False,
) -> None:
    """Check checksums, schemas, row accounting and leaks. Exits with 1 if any fails."""
    result = bitextile.verify(version, folder)
    if json:
        as_json({"ok": result.ok, **vars(result)})
    else:
        for name in result.versions:
            if all(problem.version != name for problem in result.problems):
                print(f"{name}: checksums, schemas and row counts are right, and nothing leaks.")
        for line in result.unchecked:
            print(line)
        for problem in result.problems:
            print(f"{problem.version}: FAILED {problem.check}: {problem.detail}")
        if any(problem.check == "leaks" for problem in result.problems):
            print("`export` leaves such pairs out, and `refresh` publishes a version without them.")
        if result.ok and not result.versions:
            print("There are no versions yet, so there is nothing to check.")
    raise Exit(not result.ok)


def tag(
    version: Version,
    name: Annotated[str, Argument(help="Such as paper-2027.")],
    folder: Folder = Path(),
) -> None:
    """Name a version. A tagged version is never pruned."""
    print(f"{bitextile.tag(version, name, folder)} is tagged {name}.")


def untag(name: Annotated[str, Argument(help="The tag.")], folder: Folder = Path()) -> None:
    """Remove a tag."""
    bitextile.untag(name, folder)
    print(f"The tag {name} is removed.")


def rollback(version: Version, folder: Folder = Path()) -> None:
    """Point LATEST at a version, where it stays until it is released."""
    print(
        f"LATEST is {bitextile.rollback(version, folder)}, and stays there until: bitextile release"
    )


def release(folder: Folder = Path()) -> None:
    """Let LATEST follow the newest version again, after a rollback."""
    print(f"LATEST is {bitextile.release(folder)}, and follows the newest version.")


def lift(
    holdout: Annotated[str, Argument(metavar="HOLDOUT", help="The path that the file had.")],
    folder: Folder = Path(),
    translations: Annotated[
        bool, Option("--translations", help="Forget its translations instead, if some were wrong.")
    ] = False,
) -> None:
    """Release the sentences that a holdout file no longer lists. Until then they stay held out."""
    count = bitextile.lift(holdout, folder, translations=translations)
    if translations:
        print(f"Forgot {counted(count, 'translation')} of {holdout}. Those in a source stay out.")
    else:
        print(f"Released {counted(count, 'sentence')} of {holdout}, with their translations.")
    print("To publish the pairs that they kept out, run: bitextile refresh")


def prune(
    folder: Folder = Path(),
    keep: Annotated[
        int | None, Option(metavar="N", help="How many of the newest versions stay. By default 5.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="PATH", help="Remove a withdrawn file's text from the cache.")
    ] = None,
    yes: Annotated[
        bool, Option("--yes", "-y", help="Delete, rather than show what would go.")
    ] = False,
) -> None:
    """Free unused cache and old versions, but never the latest or a tagged one."""
    result = bitextile.prune(folder, keep=keep, source=source, delete=yes)
    if result.versions or result.cache:
        print(f"{'Deleted' if yes else 'This would delete'} {result.freed / 1e6:,.1f} MB:")
        print(f"  versions: {', '.join(result.versions) or 'none'}")
        steps = ", ".join(sorted({entry.parent.name for entry in result.cache}))
        print(f"  cache: {len(result.cache):,} entries of {steps}" if steps else "  cache: none")
        if not yes:
            print("To delete it, run this again with --yes.")
    else:
        print("There is nothing to delete.")
    if source:
        holders = ", ".join(f"{name} ({counted(n, 'row')})" for name, n in result.holders.items())
        print(
            f"These versions still hold text of {source}: {holders}"
            if holders
            else f"No version holds text of {source}."
        )
        print("This does not touch annotations/, rounds/ or the sample pairs in .prefect/.")


COMMANDS = (versions, explain, diff, verify, tag, untag, rollback, release, lift, prune)
