"""The arguments that several commands take."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from bitextile.pipeline.files import Job

Folder = Annotated[Path, Option("-C", metavar="DIR", help="The workspace.")]
Lang = Annotated[str, Option(metavar="L", help="The language, as a code such as zh or bo.")]
Langs = Annotated[
    tuple[str, str], Option(metavar="L1 L2", help="The two languages, as codes such as zh bo.")
]
PairFiles = Annotated[
    list[Path], Argument(metavar="PAIRS...", help="A file of pairs, or two line-aligned files.")
]
Output = Annotated[
    Path, Option("--output", "-o", metavar="FILE", help="A .tsv, .jsonl or .parquet file.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8.")]
Encoder = Annotated[
    str | None, Option(metavar="MODEL", help="A hub name or a folder, in place of LaBSE.")
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="A TOML file of options, such as a bitextile.toml.")
]
Columns = Annotated[
    tuple[str, str] | None,
    Option(metavar="A B", help="The columns of the two texts, by name or by number from 1."),
]
TextFile = Annotated[Path, Argument(metavar="FILE", help="A sentence on each line.")]


def job_with(config: Path | None, **flags: object) -> AbstractContextManager["Job"]:
    """A job with the options of a file, and over them those of the flags that were given."""
    from bitextile.pipeline.api import job
    from bitextile.pipeline.config import shared_options

    options = shared_options(config) if config else {}
    return job(options | {name: v for name, v in flags.items() if v is not None}, config)
