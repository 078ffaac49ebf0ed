"""`batches`: annotators' work, from its links to its files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Exit, Option, Typer

import bitextile
from bitextile.cli.printing import counted, print_section
from bitextile.progress import note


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


def _workspace(context: Context, folder: Path | None) -> Path:
    """-C may come before or after the subcommand."""
    return folder or context.obj or Path()


@app.callback(invoke_without_command=True)
def listing(context: Context, folder: Folder = None) -> None:
    context.obj = folder
    if context.invoked_subcommand:
        return
    if not (sections := bitextile.batches(_workspace(context, folder))):
        print("There are no batches yet. Make one with: bitextile select")
    for section in sections:
        print_section(section)


def print_batches(numbers: list[int], folder: Path) -> None:
    """Describe some batches, and give a link to each of their annotators who has none."""
    for number in numbers:
        batch, name = bitextile.batch(number, folder), f"b{number}"
        size = f"{counted(batch.items, 'item')} of {counted(batch.words, 'word')}"
        print(f"{name}: {size} to {batch.kind}, {'-'.join(batch.langs)}.")
        if not batch.annotator:
            print(f"Give it to someone with: bitextile batches assign {name} NAME")
            print(f"Or send it as a file with: bitextile batches export {name} -o {name}.xlsx")
        elif batch.has_link:
            print(f"{batch.annotator} finds it under the link that they have.")
        else:
            _print_new_link(batch.annotator, folder)


def _print_new_link(name: str, folder: Path) -> None:
    address = bitextile.link(name, folder)
    print(f"{name}'s private link, which works while `bitextile serve` runs and is shown only now:")
    print(address)


@app.command()
def assign(context: Context, batch: Batch, name: Name, folder: Folder = None) -> None:
    """Give a batch to an annotator, in place of any other."""
    folder = _workspace(context, folder)
    bitextile.assign(batch, name, folder)
    print_batches([batch], folder)


@app.command()
def link(context: Context, name: Name, folder: Folder = None) -> None:
    """Make a new private link for an annotator. Their earlier one stops working."""
    _print_new_link(" ".join(name.split()), _workspace(context, folder))


@app.command()
def revoke(context: Context, name: Name, folder: Folder = None) -> None:
    """End an annotator's link. Their work stays."""
    bitextile.revoke(name, _workspace(context, folder))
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
    folder = _workspace(context, folder)
    print_batches(bitextile.review(name, folder, by=by, batch=batch), folder)


@app.command()
def retract(context: Context, name: Name, batch: OneBatch = None, folder: Folder = None) -> None:
    """Leave an annotator's work so far out of later versions. The log keeps it."""
    count = bitextile.retract(name, _workspace(context, folder), batch=batch)
    print(f"Retracted {name}'s work on {counted(count, 'item')}. The next refresh leaves it out.")


@app.command("export")
def export_batch(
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
    count = bitextile.export_batch(batch, output, _workspace(context, folder))
    print(f"Wrote {counted(count, 'item')} to {output}.")


@app.command("import")
def import_batch(
    context: Context,
    file: Annotated[Path, Argument(help="A file from export, with some or all of the work done.")],
    annotator: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose work it is. By default the batch's annotator."),
    ] = None,
    folder: Folder = None,
) -> None:
    """Record the work in a file. Exits with 1 if some of it matches no item."""
    result = bitextile.import_batch(file, _workspace(context, folder), annotator=annotator)
    for line in result.unmatched:
        note(line)
    print(
        f"Recorded {counted(result.recorded, 'answer')}. {result.known:,} were recorded already, "
        f"{result.blank:,} are blank, and {len(result.unmatched):,} could not be matched."
    )
    raise Exit(bool(result.unmatched))
