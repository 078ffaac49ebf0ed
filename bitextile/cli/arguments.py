"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bitextile.errors import InputError

Folder = Annotated[Path, Option("-C", metavar="DIR", help="The workspace.")]
Seed = Annotated[int, Option(metavar="N", help="Of all that is left to chance.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Lang = Annotated[str, Option(metavar="L", help="The language, as a code such as zh or bo.")]
Langs = Annotated[
    tuple[str, str], Option(metavar="L1 L2", help="The two languages, as codes such as zh bo.")
]
PairFiles = Annotated[
    list[Path], Argument(metavar="PAIRS...", help="A file of pairs, or two line-aligned files.")
]
Output = Annotated[
    Path, Option("--output", "-o", metavar="FILE", help="A .tsv, .jsonl, .parquet or .tmx file.")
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
Calibration = Annotated[Path | None, Option(metavar="FILE", help="A file from calibrate.")]
Estimator = Annotated[
    str | None, Option(metavar="MODEL", help="For qe: a model from train-qe, or a hub name.")
]


def given(**flags: object) -> dict[str, object]:
    """The flags that the user gave, so that the others do not override a file of options."""
    return {name: value for name, value in flags.items() if value is not None}


def pair_files(files: list[Path]) -> Path | tuple[Path, Path]:
    if len(files) > 2:
        raise InputError(f"{len(files)} files were named. Name one of pairs, or two aligned ones.")
    return files[0] if len(files) == 1 else (files[0], files[1])
