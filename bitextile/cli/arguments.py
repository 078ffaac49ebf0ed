"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
