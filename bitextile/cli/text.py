"""Commands on one language's text. They print a line for each line that they read."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bitextile
from bitextile.cli.arguments import Config, Encoding, Lang, TextFile, given
from bitextile.cli.printing import lines
from bitextile.errors import InputError
from bitextile.progress import note

Reverse = Annotated[bool, Option("--reverse", help="Undo it, as for a translator's output.")]


def identify(
    file: TextFile,
    model: Annotated[
        str | None, Option(metavar="NAME", help="A fastText model's path or hub name, for CLD2.")
    ] = None,
    specialist: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A model from train-identifier.")
    ] = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Print the language of each line."""
    identifier = given(model=model, specialists=specialist or None)
    lines(bitextile.identify.stream(file, identify=identifier, encoding=encoding, config=config))


def train_identifier(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Text in known languages.")],
    lang: Annotated[list[str], Option(metavar="L", help="The language of each file, in order.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .bin file.")],
    encoding: Encoding = None,
) -> None:
    """Train a specialist that tells apart languages which are confused."""
    if len(files) != len(lang):
        raise InputError(f"There are {len(files)} files and {len(lang)} --lang. Give one for each.")
    examples = zip(files, lang, strict=True)
    accuracy = bitextile.train_identifier(examples, output=output, encoding=encoding)
    note(f"Wrote {output}. It is right on {accuracy:.1%} of the lines that were held back.")


def fold(file: TextFile, lang: Lang, reverse: Reverse = False, encoding: Encoding = None) -> None:
    """Print each line with full-width forms and circled numbers as ASCII."""
    lines(bitextile.fold.stream(file, lang, reverse=reverse, encoding=encoding))


def tokenize(
    file: TextFile,
    lang: Lang,
    unit: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Such as moses, jieba or jamo. By default, the language's own."
        ),
    ] = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Print each line with a space between its words, syllables or other units."""
    lines(bitextile.tokenize.stream(file, lang, unit=unit, reverse=reverse, encoding=encoding))


COMMANDS = (identify, train_identifier, fold, tokenize)
