"""Commands on files. Each line is one sentence."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bitextile.cli.arguments import Config, Encoder, Encoding, Lang, Langs, Output, PairFiles
from bitextile.cli.printing import counted, note
from bitextile.errors import InputError

if TYPE_CHECKING:
    from bitextile.pipeline.files import Job, Pairs
    from bitextile.schemas.manifest import Counts


def embed(
    file: Annotated[Path, Argument(metavar="FILE", help="A sentence on each line.")],
    lang: Lang,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .npy file.")],
    encoder: Encoder = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Write one unit vector for each line."""
    from bitextile.pipeline.outputs import check_outputs, write_vectors

    check_outputs([file], [output], kinds=[".npy"])
    with _job(config, encoder=encoder, encoding=encoding) as job:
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
    with _job(config, encoder=encoder, encoding=encoding) as job:
        _report(write_pairs(job.mine(a, b, langs), output), "mined pair", output)


def filter(
    pairs: PairFiles,
    langs: Langs,
    output: Output,
    rejected: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rest here, with their reasons.")
    ] = None,
    rules_only: Annotated[bool, Option("--rules-only", help="Load no neural model.")] = False,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Clean and check pairs, and write those that pass."""
    from bitextile.pipeline.outputs import check_outputs, write_pairs

    check_outputs(pairs, [output, rejected] if rejected else [output])
    with _job(config, encoding=encoding) as job:
        _report(write_pairs(job.filter(_pairs(pairs), langs), output, rejected), "pair", output)


def _job(config: Path | None, **flags: object) -> AbstractContextManager["Job"]:
    from bitextile.pipeline.api import job
    from bitextile.pipeline.config import shared_options

    options = shared_options(config) if config else {}
    options |= {name: value for name, value in flags.items() if value is not None}
    return job(options, config or "options")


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
