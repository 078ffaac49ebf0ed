"""Commands on one language's text. They print a line for each line that they read."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bitextile.cli.arguments import Config, Encoding, Lang, TextFile, job_with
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
    from bitextile.api import texts

    named = {"model": model, "specialists": [str(p.absolute()) for p in specialist or ()] or None}
    with job_with(config, encoding=encoding, identify=named) as job:
        lines(texts.identify(job, file))


def train_identifier(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Text in known languages.")],
    lang: Annotated[list[str], Option(metavar="L", help="The language of each file, in order.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .bin file.")],
    encoding: Encoding = None,
) -> None:
    """Train a specialist that tells apart languages which are confused."""
    from bitextile.api import texts
    from bitextile.api.outputs import check_outputs

    if len(files) != len(lang):
        raise InputError(f"There are {len(files)} files and {len(lang)} --lang. Give one for each.")
    check_outputs(files, [output], kinds=[".bin"])
    with job_with(None, encoding=encoding) as job:
        accuracy = texts.train_identifier(job, list(zip(files, lang, strict=True)), output)
    note(f"Wrote {output}. It is right on {accuracy:.1%} of the lines that were held back.")


def fold(file: TextFile, lang: Lang, reverse: Reverse = False, encoding: Encoding = None) -> None:
    """Print each line with full-width forms and circled numbers as ASCII."""
    from bitextile.text import folding

    with job_with(None, encoding=encoding) as job:
        language = job.language(lang)
        batches = job.cleaned(file, language)
        lines(folding.unfold(b, language) if reverse else folding.fold(b) for b in batches)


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
    from bitextile.text import words

    with job_with(None, encoding=encoding) as job:
        language = job.language(lang)
        batches = job.cleaned(file, language)
        chosen = words.unit(language, unit)
        lines(
            chosen.join(b, language) if reverse else chosen.split(b, language).list.join(" ")
            for b in batches
        )


COMMANDS = (identify, train_identifier, fold, tokenize)
