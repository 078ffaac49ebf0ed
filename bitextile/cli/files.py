"""Commands on files. Each line is one sentence."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import bitextile
from bitextile.api.options import Keywords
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
    given,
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
    vectors = bitextile.embed(
        file, lang, output=output, encoder=encoder, encoding=encoding, config=config
    )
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
    options: Keywords = {"encoder": encoder, "encoding": encoding, "config": config}
    counts = bitextile.mine(a, b, langs, output=output, documents=documents, **options)
    _report(counts, "mined pair", output)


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
    counts = bitextile.filter(
        pair_files(pairs),
        langs,
        output=output,
        rejected=rejected,
        rules_only=rules_only,
        rules=given(min_quality=min_quality),
        scoring=given(best_words=best_words, calibration=calibration, estimator=estimator),
        convert_script=convert_script or None,
        columns=columns,
        encoding=encoding,
        config=config,
    )
    _report(counts, "pair", output)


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
