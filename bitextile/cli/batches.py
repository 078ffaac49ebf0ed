"""`batches`: annotators' work, from its links to its files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Context, Exit, Option, Typer

from bitextile.cli.printing import counted, print_section
from bitextile.errors import InputError
from bitextile.progress import note

if TYPE_CHECKING:
    from bitextile.workspace.workspace import Workspace


def _number(name: str) -> int:
    if not (digits := name.lower().removeprefix("b")).isdecimal() or len(digits) > 9:
        raise BadParameter("Name a batch as in b3.")
    return int(digits)


Folder = Annotated[Path | None, Option("-C", metavar="DIR", help="The workspace.")]
Batch = Annotated[int, Argument(metavar="BATCH", parser=_number, help="Such as b3.")]
OneBatch = Annotated[
    int | None, Option("--batch", metavar="BATCH", parser=_number, help="Only in this one.")
]
Name = Annotated[str, Argument(metavar="NAME", help="An annotator.")]

app = Typer(help="List, assign, export and import annotators' batches.")


def _opened(context: Context, folder: Path | None) -> "Workspace":
    from bitextile.workspace.workspace import Workspace

    return Workspace(folder or context.obj or ".")


@app.callback(invoke_without_command=True)
def listing(context: Context, folder: Folder = None) -> None:
    context.obj = folder
    if context.invoked_subcommand:
        return
    from bitextile.annotation.summary import sections

    if not (found := sections(_opened(context, folder).log)):
        print("There are no batches yet. Make one with: bitextile select")
    for section in found:
        print_section(section)


def tell_assigned(workspace: "Workspace", numbers: list[int]) -> None:
    """Describe some batches, and give a link to each of their annotators who has none."""
    for number in numbers:
        batch, items = workspace.log.batch(number), workspace.log.items(number)
        size = f"{counted(len(items), 'item')} of {counted(sum(i['words'] for i in items), 'word')}"
        print(f"b{number}: {size} to {batch['kind']}, {batch['src_lang']}-{batch['tgt_lang']}.")
        if not (name := batch["annotator"]):
            print(f"Give it to someone with: bitextile batches assign b{number} NAME")
            print(
                f"Or send it as a file with: bitextile batches export b{number} -o b{number}.xlsx"
            )
        elif workspace.log.has_link(name):
            print(f"{name} finds it under the link that they have.")
        else:
            _new_link(workspace, name)


def _new_link(workspace: "Workspace", name: str) -> None:
    from bitextile.flows.server import page_address

    base = workspace.config.select.url or page_address(workspace.root)
    print(f"{name}'s private link, which works while `bitextile serve` runs and is shown only now:")
    print(f"{base.rstrip('/')}/#{workspace.log.link(name)}")


@app.command()
def assign(context: Context, batch: Batch, name: Name, folder: Folder = None) -> None:
    """Give a batch to an annotator, in place of any other."""
    from bitextile.annotation import answers

    workspace = _opened(context, folder)
    workspace.log.batch(batch)
    with workspace.log.writing() as log:
        answers.assign(log, batch, name)
    tell_assigned(workspace, [batch])


@app.command()
def link(context: Context, name: Name, folder: Folder = None) -> None:
    """Make a new private link for an annotator. Their earlier one stops working."""
    from bitextile.annotation.answers import named

    _new_link(_opened(context, folder), named(name))


@app.command()
def revoke(context: Context, name: Name, folder: Folder = None) -> None:
    """End an annotator's link. Their work stays."""
    with _opened(context, folder).log.writing() as log:
        if not log.revoke(name):
            raise InputError(f"{name} has no link. See the names with: bitextile batches")
    print(f"{name}'s link no longer works.")


@app.command()
def review(
    context: Context,
    name: Name,
    by: Annotated[str, Option(metavar="NAME", help="The reviewer.")],
    batch: OneBatch = None,
    folder: Folder = None,
) -> None:
    """Send an annotator's translations to another, for verdicts and corrections."""
    from bitextile.annotation.answers import send_for_review

    workspace = _opened(context, folder)
    tell_assigned(workspace, send_for_review(workspace, name, by, batch))


@app.command()
def retract(context: Context, name: Name, batch: OneBatch = None, folder: Folder = None) -> None:
    """Leave an annotator's work so far out of later versions. The log keeps it."""
    with _opened(context, folder).log.writing() as log:
        if not (count := log.retract(name, batch)):
            raise InputError(f"{name} has no work to retract. See: bitextile batches")
    print(f"Retracted {name}'s work on {counted(count, 'item')}. The next refresh leaves it out.")


@app.command()
def export(
    context: Context,
    batch: Batch,
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="An .xlsx, an .xlf, or .json for Label Studio."
        ),
    ],
    folder: Folder = None,
) -> None:
    """Write a batch for offline work."""
    from bitextile.annotation import offline

    print(
        f"Wrote {counted(offline.export(_opened(context, folder), batch, output), 'item')} to {output}."
    )


@app.command("import")
def take_in(
    context: Context,
    file: Annotated[Path, Argument(help="A file from export, with some or all of the work done.")],
    annotator: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose work it is. By default the batch's annotator."),
    ] = None,
    folder: Folder = None,
) -> None:
    """Record the work in a file. Exits with 1 if some of it matches no item."""
    from bitextile.annotation import offline

    result = offline.take_in(_opened(context, folder), file, annotator)
    for line in result.unmatched:
        note(line)
    print(
        f"Recorded {counted(result.recorded, 'answer')}. {result.known:,} were recorded already, "
        f"{result.blank:,} are blank, and {len(result.unmatched):,} could not be matched."
    )
    raise Exit(bool(result.unmatched))
