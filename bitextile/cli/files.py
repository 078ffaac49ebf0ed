"""Commands on files. Each line is one sentence."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bitextile.cli.arguments import (
    Columns,
    Config,
    Encoder,
    Encoding,
    Lang,
    Langs,
    Output,
    PairFiles,
    TextFile,
    job_with,
)
from bitextile.cli.printing import counted, note
from bitextile.errors import InputError

if TYPE_CHECKING:
    from bitextile.pipeline.files import Pairs
    from bitextile.schemas.manifest import Counts


def embed(
    file: TextFile,
    lang: Lang,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .npy file.")],
    encoder: Encoder = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Write one unit vector for each line."""
    from bitextile.pipeline.outputs import check_outputs, write_vectors

    check_outputs([file], [output], kinds=[".npy"])
    with job_with(config, encoder=encoder, encoding=encoding) as job:
        vectors = job.embed(file, lang)
    write_vectors(output, vectors)
    note(f"Wrote {counted(len(vectors), 'vector')} to {output}.")


def mine(
    a: Annotated[Path, Argument(metavar="A", help="Sentences in the first language.")],
    b: Annotated[Path, Argument(metavar="B", help="Sentences in the second language.")],
    langs: Langs,
    output: Output,
    encoder: Encoder = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Find the translations between two files, and write those that pass the checks."""
    from bitextile.pipeline.outputs import check_outputs, write_pairs

    check_outputs([a, b], [output])
    with job_with(config, encoder=encoder, encoding=encoding) as job:
        _report(write_pairs(job.mine(a, b, langs), output), "mined pair", output)


def filter(
    pairs: PairFiles,
    langs: Langs,
    output: Output,
    rejected: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rest here, with their reasons.")
    ] = None,
    rules_only: Annotated[bool, Option("--rules-only", help="Load no neural model.")] = False,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Clean and check pairs, and write those that pass."""
    from bitextile.pipeline.outputs import check_outputs, write_pairs

    check_outputs(pairs, [output, rejected] if rejected else [output])
    with job_with(config, encoding=encoding, columns=columns) as job:
        _report(write_pairs(job.filter(_pairs(pairs), langs), output, rejected), "pair", output)


def _pairs(files: list[Path]) -> "Pairs":
    if len(files) > 2:
        raise InputError(f"{len(files)} files were named. Name one of pairs, or two aligned ones.")
    return files[0] if len(files) == 1 else (files[0], files[1])


def _report(counts: "Counts", noun: str, output: Path) -> None:
    if counts.kept:
        note(f"Kept {counts.kept:,} of {counted(counts.read, noun)} in {output}.")
    else:
        cause = f"None of {counted(counts.read, noun)} was kept" if counts.read else f"No {noun}s"
        note(f"{cause}, so {output} is empty.")
    if counts.rejected:
        note(f"Rejected {counts.rejected:,}: {counts.why}.")


COMMANDS = (embed, mine, filter)
