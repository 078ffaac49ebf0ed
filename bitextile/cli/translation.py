"""Commands on translators."""

import json as json_
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bitextile.cli.arguments import (
    Columns,
    Encoding,
    Json,
    Lang,
    Langs,
    PairFiles,
    TextFile,
    job_with,
    pair_files,
)
from bitextile.cli.printing import as_json, lines, table
from bitextile.errors import InputError
from bitextile.progress import note


def train(
    pairs: PairFiles,
    langs: Langs,
    dev: Annotated[
        list[Path],
        Option(
            metavar="PAIRS", help="A file of pairs to stop by. Give it twice for aligned files."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="A new folder.")],
    init: Annotated[str | None, Option(metavar="MODEL", help="A parent to start from.")] = None,
    word_vectors: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Monolingual text to learn the first embeddings from."),
    ] = None,
    size: Annotated[
        str | None, Option(metavar="S", help="tiny, small, base or large. By default, by the data.")
    ] = None,
    epochs: Annotated[
        int, Option(metavar="N", help="The most, if the dev loss keeps falling.")
    ] = 200,
    average: Annotated[int, Option(metavar="N", help="Checkpoints to average.")] = 5,
    seed: int = 0,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Train a translator from L1 to L2. Run it again to resume."""
    from bitextile.pipeline.files import translating

    options = {"size": size, "epochs": epochs, "average": average, "seed": seed}
    with job_with(None, encoding=encoding, columns=columns) as job:
        trained = translating.train(
            job,
            pair_files(pairs),
            pair_files(dev),
            langs,
            output,
            init,
            word_vectors or (),
            options,
        )
    use = f"bitextile translate {shlex.quote(str(output))} FILE"
    note(f"Wrote {output}, with a dev loss of {min(trained.dev_losses):.3f}. Use it with: {use}")


def translate(
    model: Annotated[str, Argument(metavar="MODEL", help="A folder or a hub name.")],
    file: TextFile,
    langs: Annotated[
        tuple[str, str] | None, Option(metavar="L1 L2", help="For a model of many languages.")
    ] = None,
    command: Annotated[
        bool, Option("--command", help="MODEL is a command that reads and writes lines.")
    ] = False,
    beam: int = 4,
    sample: Annotated[bool, Option("--sample", help="Draw from the ten likeliest tokens.")] = False,
    seed: int = 0,
    n_best: Annotated[
        int | None, Option(metavar="N", help="Print N for each line, with scores, as JSON Lines.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Print the translation of each line."""
    from bitextile.models.translate import Decoding
    from bitextile.pipeline.config import validated
    from bitextile.pipeline.files import translating

    listed = {} if n_best is None else {"n_best": n_best, "token_scores": True}
    decoding = validated(
        Decoding, {"beam": beam, "sample": sample, "seed": seed, **listed}, "options"
    )
    try:
        named = shlex.split(model) if command else model
    except ValueError as error:
        raise InputError(f"{model} is not a command: {error}.") from None
    with job_with(None, encoding=encoding) as job:
        lines(
            [
                json_.dumps([one._asdict() for one in own], ensure_ascii=False)
                if listed
                else own[0].text
                for own in part
            ]
            for part in translating.translate(job, named, file, langs, decoding)
        )


def evaluate(
    hypotheses: Annotated[Path, Argument(metavar="HYP", help="A translation on each line.")],
    references: Annotated[Path, Argument(metavar="REF", help="Their references.")],
    lang: Lang,
    baseline: Annotated[
        Path | None, Option(metavar="HYP", help="Another system's, to test the difference from.")
    ] = None,
    terms: Annotated[
        Path | None, Option(metavar="FILE", help="The inputs, with required terms after <sep>.")
    ] = None,
    json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Score translations with BLEU, chrF, TER and NIST."""
    from bitextile.pipeline.files import translating

    with job_with(None, encoding=encoding) as job:
        metrics = translating.evaluate(job, hypotheses, references, lang, baseline, terms)
    if json:
        return as_json(metrics)
    return table(
        ("Metric", "Score", *(("Baseline", "p") if baseline else ()), "Signature"),
        (
            (name, m.score, *((m.baseline, m.p and f"{m.p:.3f}") if baseline else ()), m.signature)
            for name, m in metrics.items()
        ),
    )


COMMANDS = (train, translate, evaluate)
