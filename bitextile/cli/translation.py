"""Commands on translators."""

import shlex
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bitextile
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
    pair_files,
)
from bitextile.cli.printing import as_json, table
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
    trained = bitextile.train(
        pair_files(pairs),
        langs,
        dev=pair_files(dev),
        output=output,
        init=init,
        objective=objective,
        teacher=teacher,
        word_vectors=word_vectors or (),
        text=_files_by_name(text, "bo=news.txt"),
        mix=_files_by_name(mix, "zh-bo=pairs.tsv"),
        scoring=given(estimator=estimator),
        temperature=temperature,
        size=size,
        epochs=epochs,
        steps=steps,
        average=average,
        seed=seed,
        columns=columns,
        encoding=encoding,
    )
    model = shlex.quote(str(output))
    use = f"bitextile translate {model} FILE" + " --langs L1 L2" * bool(mix)
    use = f"bitextile train --init {model}" if trained.pretrained else use
    note(f"Wrote {output}, with a dev loss of {min(trained.dev_losses):.3f}. Use it with: {use}")


def _files_by_name(values: list[str] | None, example: str) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for name, _, file in (value.partition("=") for value in values or ()):
        if not file:
            raise InputError(f"{name} needs its language and its file, as in {example}.")
        if files.setdefault(name, Path(file)) != Path(file):
            raise InputError(f"{name} is named twice. Put its text in one file.")
    return files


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
    from bitextile.api.translation import hypotheses

    try:
        translator = shlex.split(model) if command else model
    except ValueError as error:
        raise InputError(f"{model} is not a command: {error}.") from None
    for batch in hypotheses(
        translator,
        file,
        langs,
        beam=beam,
        iterations=iterations,
        lengths=lengths,
        sample=sample,
        seed=seed,
        n_best=n_best,
        token_scores=n_best is not None,
        encoding=encoding,
    ):
        for translations in batch:
            if n_best is None:
                print(translations[0].text)
            else:
                print(dumps([one._asdict() for one in translations], ensure_ascii=False))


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
    metrics = bitextile.evaluate(
        hypotheses, references, lang, baseline=baseline, terms=terms, encoding=encoding
    )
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
