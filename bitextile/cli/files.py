"""Commands on files. Each line is one sentence."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bitextile.cli.arguments import (
    Calibration,
    Columns,
    Config,
    Encoder,
    Encoding,
    Estimator,
    Lang,
    Langs,
    Output,
    PairFiles,
    TextFile,
    job_with,
    pair_files,
)
from bitextile.cli.printing import counted
from bitextile.progress import note

if TYPE_CHECKING:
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
    from bitextile.api import texts
    from bitextile.api.outputs import check_outputs, write_vectors

    check_outputs([file], [output], kinds=[".npy"])
    with job_with(config, encoder=encoder, encoding=encoding) as job:
        vectors = texts.embed(job, file, lang)
    write_vectors(output, vectors)
    note(f"Wrote {counted(len(vectors), 'vector')} to {output}.")


def mine(
    a: Annotated[Path, Argument(metavar="A", help="Sentences in the first language.")],
    b: Annotated[Path, Argument(metavar="B", help="Sentences in the second language.")],
    langs: Langs,
    output: Output,
    documents: Annotated[
        bool, Option("--documents", help="A translates B in order. Write every aligned group.")
    ] = False,
    encoder: Encoder = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Find the translations between two files, and write those that pass the checks."""
    from bitextile.api import pairs as work
    from bitextile.api.outputs import check_outputs, write_pairs

    check_outputs([a, b], [output])
    with job_with(config, encoder=encoder, encoding=encoding) as job:
        _report(write_pairs(work.mine(job, a, b, langs, documents), output), "mined pair", output)


def filter(
    pairs: PairFiles,
    langs: Langs,
    output: Output,
    rejected: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rest here, with their reasons.")
    ] = None,
    rules_only: Annotated[bool, Option("--rules-only", help="Load no neural model.")] = False,
    min_quality: Annotated[float | None, Option(metavar="P", help="By default 0.5.")] = None,
    best_words: Annotated[
        int | None, Option(metavar="N", help="Keep only the best pairs, up to N words of L1.")
    ] = None,
    calibration: Calibration = None,
    estimator: Estimator = None,
    convert_script: Annotated[
        bool, Option("--convert-script", help="Write Chinese in its language's own script.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Clean and check pairs, and write those that pass."""
    from bitextile.api import pairs as work
    from bitextile.api.outputs import check_outputs, write_pairs

    check_outputs(pairs, [output, rejected] if rejected else [output])
    scoring = {"best_words": best_words, "calibration": calibration, "estimator": estimator}
    rules = {"min_quality": min_quality}
    reading = {"encoding": encoding, "columns": columns, "convert_script": convert_script or None}
    with job_with(config, scoring=scoring, rules=rules, **reading) as job:
        _report(
            write_pairs(work.filter(job, pair_files(pairs), langs, rules_only), output, rejected),
            "pair",
            output,
        )


def _report(counts: "Counts", noun: str, output: Path) -> None:
    if counts.kept:
        note(f"Kept {counts.kept:,} of {counted(counts.read, noun)} in {output}.")
    else:
        cause = f"None of {counted(counts.read, noun)} was kept" if counts.read else f"No {noun}s"
        note(f"{cause}, so {output} is empty.")
    if counts.expected_right:
        note(f"Their expected precision is {counts.precision}.")
    if counts.rejected:
        note(f"Rejected {counts.rejected:,}: {counts.why}.")
    for remark in counts.remarks:
        note(remark)


COMMANDS = (embed, mine, filter)
