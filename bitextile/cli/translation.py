"""Commands on translators."""

import json as json_
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bitextile.cli.arguments import (
    Columns,
    Encoding,
    Estimator,
    Json,
    Lang,
    Langs,
    PairFiles,
    Seed,
    TextFile,
    given,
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
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="A parent, or a model such as XLM-R, to start from."),
    ] = None,
    objective: Annotated[
        str,
        Option(
            metavar="O",
            help="Or mask-predict, qe-reward, mbart, deltalm, reconstruct, mrasp or cemat.",
        ),
    ] = "cross-entropy",
    teacher: Annotated[
        str | None, Option(metavar="MODEL", help="Learn this model's translations of the sources.")
    ] = None,
    estimator: Estimator = None,
    text: Annotated[
        list[str] | None, Option(metavar="L=FILE", help="Monolingual text to pre-train on.")
    ] = None,
    mix: Annotated[
        list[str] | None, Option(metavar="L1-L2=FILE", help="A further direction's pairs.")
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="T", help="Of the mixture of languages. By default 5.")
    ] = None,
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
    steps: Annotated[int | None, Option(metavar="N", help="The most batches.")] = None,
    average: Annotated[int, Option(metavar="N", help="Checkpoints to average.")] = 5,
    seed: Seed = 0,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Train a translator from L1 to L2. Run it again to resume."""
    from bitextile.api import training
    from bitextile.training.presets import TrainingOptions
    from bitextile.workspace.config import validated

    flags = {"size": size, "epochs": epochs, "steps": steps, "average": average, "seed": seed}
    options = validated(TrainingOptions, flags | given(temperature=temperature), "options")
    mixed = {_direction(name): file for name, file in _named(mix, "zh-bo=pairs.tsv").items()}
    texts = _named(text, "bo=news.txt")
    request = training.Request(objective, init, teacher, word_vectors or (), texts, mixed)
    with job_with(
        None, encoding=encoding, columns=columns, scoring={"estimator": estimator}
    ) as job:
        trained = training.train(
            job, pair_files(pairs), pair_files(dev), langs, output, request, options
        )
    model = shlex.quote(str(output))
    use = f"bitextile translate {model} FILE" + " --langs L1 L2" * bool(mix)
    use = f"bitextile train --init {model}" if trained.pretrained else use
    note(f"Wrote {output}, with a dev loss of {min(trained.dev_losses):.3f}. Use it with: {use}")


def _named(values: list[str] | None, example: str) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name, _, file in (value.partition("=") for value in values or ()):
        if not file:
            raise InputError(f"{name} needs its language and its file, as in {example}.")
        if found.setdefault(name, Path(file)) != Path(file):
            raise InputError(f"{name} is named twice. Put its text in one file.")
    return found


def _direction(name: str) -> tuple[str, str]:
    from bitextile.text.languages import readings

    if not (found := readings(name)):
        raise InputError(f"{name} is not a direction, such as zh-bo.")
    return found[0]


def translate(
    model: Annotated[str, Argument(metavar="MODEL", help="A folder or a hub name.")],
    file: TextFile,
    langs: Annotated[
        tuple[str, str] | None, Option(metavar="L1 L2", help="For a model of many languages.")
    ] = None,
    command: Annotated[
        bool, Option("--command", help="MODEL is a command that reads and writes lines.")
    ] = False,
    beam: Annotated[int, Option(metavar="N", help="The width of the search.")] = 4,
    iterations: Annotated[int, Option(metavar="N", help="For a Mask-Predict model.")] = 4,
    lengths: Annotated[int, Option(metavar="N", help="The lengths that it tries.")] = 3,
    sample: Annotated[bool, Option("--sample", help="Draw from the ten likeliest tokens.")] = False,
    seed: Seed = 0,
    n_best: Annotated[
        int | None, Option(metavar="N", help="Print N for each line, with scores, as JSON Lines.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Print the translation of each line."""
    from bitextile.api import translation as translating
    from bitextile.models.translate import Decoding
    from bitextile.workspace.config import validated

    listed = {} if n_best is None else {"n_best": n_best, "token_scores": True}
    flags = given(beam=beam, iterations=iterations, lengths=lengths, sample=sample, seed=seed)
    decoding = validated(Decoding, flags | listed, "options")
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
    from bitextile.api import translation as translating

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
