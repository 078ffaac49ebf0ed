"""Commands on a workspace."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import bitextile
from bitextile.api import reports
from bitextile.cli.arguments import Folder
from bitextile.cli.printing import counted, print_section, table
from bitextile.progress import duration, note

if TYPE_CHECKING:
    from bitextile.flows.serve import Serving
    from bitextile.refresh.publish import Refreshed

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
    planned = bitextile.plan(folder)
    mined = [direction for direction in planned.directions if direction.why]
    table(("Language", "Name", "Lines"), ((str(k), k.name, n) for k, n in planned.lines.items()))
    if planned.mixed:
        print("Files with no `lang` are counted as an even mix. A refresh sorts their lines.")
    if mined:
        print()
        table(("Direction", "Why"), (("-".join(map(str, d.langs)), d.why or "") for d in mined))
    unmined = ["-".join(map(str, d.langs)) for d in planned.directions if not d.why]
    print(
        f"\n{len(mined)} of {len(planned.directions)} directions are mined, each both ways.",
        end=" ",
    )
    print(f"{len(unmined)} saved" + (f": {', '.join(unmined)}" if unmined else "."))
    if unmined and planned.bridged:
        print(f"{planned.bridged} of those still get the pairs that a hub proposes.")
    for lang in planned.lines:
        if not lang.encoded:
            print(f"{lang} is not mined: the encoder cannot read its script.")
    print(
        f"Estimated time here, with an empty cache: {duration(planned.embedding_seconds)} to embed "
        f"and {duration(planned.search_seconds)} to search."
    )


def refresh(
    folder: Folder = Path(),
    accept: Annotated[
        bool, Option("--accept", help="Publish even if the corpus shrinks or a file is gone.")
    ] = False,
) -> None:
    """Mine, check and split the sources, and publish what changed as a new version."""
    _print_refreshed(bitextile.refresh(folder, accept=accept), folder)


def backtranslate(folder: Folder = Path()) -> None:
    """Train translators on each other's output while they improve, and publish the best round."""
    result = bitextile.backtranslate(folder)
    for section in reports.rounds(result):
        print_section(section)
    _print_refreshed(result.refreshed, folder)


def _print_refreshed(result: "Refreshed", folder: Path) -> None:
    name, pinned = result.manifest.version, bitextile.pointers(folder).pinned
    if result.published:
        _print_version(result)
    else:
        rank = "newest" if pinned else "latest"
        print(f"Nothing changed, so nothing was published. {name} is the {rank}.")
    if pinned:
        print(f"LATEST was rolled back, and stays at {pinned} until: bitextile release")


def serve(
    folder: Folder = Path(),
    host: Annotated[str, Option(help="The dashboard's address.")] = "127.0.0.1",
    port: Annotated[int, Option(help="The dashboard's port, or 0 for any.")] = 4200,
    page_host: Annotated[str, Option(help="The address of the annotators' page.")] = "127.0.0.1",
    page_port: Annotated[int | None, Option(help="Its port. By default the next one.")] = None,
) -> None:
    """Run the dashboard, the schedules and the annotators' page, until Ctrl-C."""

    def ready(serving: "Serving") -> None:
        print(f"Dashboard: {serving.dashboard}")
        print(f"Annotators: {serving.page}, each through their own link")
        crons = serving.schedule.model_dump(exclude={"timezone"}, exclude_none=True)
        for flow, cron in crons.items():
            print(f"Scheduled: {flow} at {cron} ({serving.schedule.timezone})")
        if not crons:
            print(
                'Nothing is scheduled. In bitextile.toml, under [schedule]: refresh = "0 2 * * *"'
            )
        print("Stop with Ctrl-C.", flush=True)

    note("Starting the Prefect server")
    bitextile.serve(
        folder, host=host, port=port, page_host=page_host, page_port=page_port, ready=ready
    )
    note("Stopped.")


def _print_version(result: "Refreshed") -> None:
    manifest = result.manifest
    place = (
        result.folder.relative_to(Path.cwd())
        if result.folder.is_relative_to(Path.cwd())
        else result.folder
    )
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
    for name, c in manifest.synthetic.items():
        rejected = f" Rejected {c.rejected:,}: {c.why}." * bool(c.rejected)
        print(f"\nApart from those, {counted(c.kept, 'back-translation')} for {name}.{rejected}")
    if manifest.remarks:
        print("", *manifest.remarks, sep="\n")
    for section in reports.unpublished_translations(result):
        print()
        print_section(section)
    for pair in result.samples(_SAMPLES).iter_rows(named=True):
        print(f"\n{pair['origin']}, from {pair['source']}")
        print(f"  {pair['src_lang']}  {pair['src']}\n  {pair['tgt_lang']}  {pair['tgt']}")
    print(f"\nThe whole story is in {Path(place, 'report.html')}")


COMMANDS = (init, plan, refresh, backtranslate, serve)
