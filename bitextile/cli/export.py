"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import bitextile
from bitextile.cli.arguments import Folder
from bitextile.cli.printing import table

_WHICH = "Which pairs (repeat an option for several values)"

Several = list[str] | None
Least = Annotated[float | None, Option(metavar="X", rich_help_panel=_WHICH)]


def export(
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .tsv, .jsonl, .parquet or .tmx file, or a folder. It may be a URL such as s3://.",
        ),
    ],
    folder: Folder = Path(),
    format: Annotated[
        str | None,
        Option(metavar="F", help="text, tsv, jsonl, parquet, tmx, or Hugging Face's translation."),
    ] = None,
    version: Annotated[str | None, Option(metavar="V", help="By default the latest.")] = None,
    direction: Annotated[
        Several, Option(metavar="L1-L2", help="Either way round.", rich_help_panel=_WHICH)
    ] = None,
    split: Annotated[
        Several,
        Option(
            metavar="S",
            help="By default train to a file, and all to a folder.",
            rich_help_panel=_WHICH,
        ),
    ] = None,
    origin: Annotated[
        Several,
        Option(metavar="O", help="given, mined, human or synthetic.", rich_help_panel=_WHICH),
    ] = None,
    source: Annotated[
        Several, Option(metavar="GLOB", help="A side's file.", rich_help_panel=_WHICH)
    ] = None,
    domain: Annotated[Several, Option(metavar="D", rich_help_panel=_WHICH)] = None,
    licence: Annotated[
        Several, Option(metavar="ID", help="Each that is allowed.", rich_help_panel=_WHICH)
    ] = None,
    synthetic: Annotated[
        float | None,
        Option(metavar="RATIO", help="Add so many back-translations for each real pair."),
    ] = None,
    tag: Annotated[
        str | None, Option(metavar="TEXT", help="Mark their sources, as with <BT>.")
    ] = None,
    min_quality: Least = None,
    min_similarity: Least = None,
    min_margin: Least = None,
    min_coverage: Least = None,
    min_qe: Least = None,
) -> None:
    """Write a version in a trainer's format."""
    result = bitextile.export(**locals())
    total = (
        "Exported" if any(result.files.values()) else "No pair was selected. Wrote empty files of"
    )
    print(f"{total} {result.version} to {output}\n")
    table(("File", "Rows"), result.files.items())


COMMANDS = (export,)
