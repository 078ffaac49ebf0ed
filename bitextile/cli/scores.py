"""Commands that measure pairs, and that fit the measures to people's judgements."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
    Folder,
    Langs,
    Output,
    PairFiles,
    Seed,
    given,
    pair_files,
)
from bitextile.cli.printing import counted, lines, table
from bitextile.progress import note

if TYPE_CHECKING:
    from bitextile.tasks.score.agreement import Agreement

Rated = Annotated[
    Path, Argument(metavar="FILE", help="Sources, translations, and a rating or post-edit of each.")
]
Label = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of the judgements, if not the third.")
]
PostEdits = Annotated[
    bool, Option("--post-edits", help="The judgements are post-edits. The rating is 1 - HTER.")
]


def score(
    pairs: PairFiles,
    langs: Langs,
    output: Output,
    calibration: Calibration = None,
    estimator: Estimator = None,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Write every pair in order, with its similarity, coverage, quality and qe."""
    options: Keywords = {"columns": columns, "encoding": encoding, "config": config}
    options["scoring"] = given(calibration=calibration, estimator=estimator)
    count, unscored = bitextile.score(pair_files(pairs), langs, output=output, **options)
    note(f"Wrote {counted(count, 'pair')} to {output}.")
    if unscored:
        note(f"{unscored:,} have no scores, being empty, malformed or too long.")


def align(
    pairs: PairFiles,
    langs: Langs,
    tokenized: Annotated[bool, Option("--tokenized", help="Words are between spaces.")] = False,
    method: Annotated[
        str,
        Option(
            metavar="NAME", help="Or argmax, itermax, match, statistical, attention or masking."
        ),
    ] = "context",
    words: Annotated[
        bool, Option("--words", help="Print each side's words and a tab before the links.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="MODEL", help="The translator, for attention or masking.")
    ] = None,
    encoder: Encoder = None,
    layer: Annotated[
        int | None, Option(metavar="N", help="By default 6 for LaBSE, else 8 of 12.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Print each pair's word links, as i-j from 0."""
    import polars as pl

    frames = bitextile.align.stream(
        pair_files(pairs),
        langs,
        tokenized=tokenized,
        method=method,
        layer=layer,
        model=model,
        encoder=encoder,
        columns=columns,
        encoding=encoding,
        config=config,
    )
    link = pl.format("{}-{}", pl.element().arr.first(), pl.element().arr.last())
    fields = [pl.col("src_words"), pl.col("tgt_words")] if words else []
    fields.append(pl.col("links").list.eval(link))
    line = pl.concat_str((field.list.join(" ") for field in fields), separator="\t")
    lines(rows.select(line).to_series() for rows in frames)


def calibrate(
    verdicts: Annotated[Path, Argument(metavar="FILE", help="Pairs, each judged good or bad.")],
    langs: Langs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .json file.")],
    label: Label = None,
    good: Annotated[
        list[str] | None, Option(metavar="WORD", help="A verdict that means good.")
    ] = None,
    bad: Annotated[
        list[str] | None, Option(metavar="WORD", help="A verdict that means bad.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Fit quality to your own verdicts, and print precision and recall by threshold."""
    options: Keywords = {"columns": columns, "encoding": encoding, "config": config}
    fitted = bitextile.calibrate(
        verdicts, langs, column=label, good=good or (), bad=bad or (), output=output, **options
    )
    rows = (
        [f"{row[0]:.1f}", *(f"{share:.1%}" for share in row[1:])] for row in fitted.table.rows()
    )
    table([name.capitalize() for name in fitted.table.columns], rows)
    note(f"Wrote {output}. Use it with --calibration, or as `calibration` under [scoring].")


def train_qe(
    langs: Langs,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder.")],
    ratings: Annotated[
        Path | None,
        Argument(
            metavar="[FILE]", help="Rated translations. Without it, the workspace's post-edits."
        ),
    ] = None,
    folder: Folder = Path(),
    dev: Annotated[Path | None, Option(metavar="FILE", help="Ratings to report on.")] = None,
    label: Label = None,
    post_edits: PostEdits = False,
    architecture: Annotated[
        Literal["mono", "siamese", "expert"],
        Option(metavar="NAME", help="Or siamese, or expert for Bilingual Expert."),
    ] = "mono",
    bitext: Annotated[
        list[Path] | None,
        Option(metavar="PAIRS", help="For expert, the pairs that its predictor learns from."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="MODEL", help="A hub name or a folder, in place of XLM-R.")
    ] = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="By default 3, or 6 for expert.")
    ] = None,
    batch_size: Annotated[
        int | None, Option(metavar="N", help="By default 16, or 32 for expert.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(metavar="X", help="By default 2e-5, or 2e-3 for expert.")
    ] = None,
    freeze: Annotated[
        int | None, Option(metavar="N", help="Leave the lowest N layers as they are.")
    ] = None,
    seed: Seed = 0,
    mix: Annotated[
        tuple[Path, str, str] | None,
        Option(metavar="FILE L1 L2", help="Remedy: also train on a less biased language pair."),
    ] = None,
    augment: Annotated[bool, Option("--augment", help="Remedy: add made-up bad pairs.")] = False,
    adversarial: Annotated[
        bool, Option("--adversarial", help="Remedy: reverse the gradient of a target-only head.")
    ] = False,
    focal: Annotated[
        bool, Option("--focal", help="Remedy: weigh down what a target-only model gets right.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Train a quality estimator on ratings or post-edits."""
    arguments = dict(locals())  # Each has the name of a keyword, but for `label`.
    arguments["bitext"] = pair_files(bitext) if bitext else None
    agreement = bitextile.train_qe(column=arguments.pop("label"), **arguments)
    note(f"Wrote {output}. Use it with --estimator, or as `estimator` under [scoring].")
    if agreement:
        _report(agreement)


def evaluate_qe(
    ratings: Rated,
    langs: Langs,
    estimator: Estimator = None,
    label: Label = None,
    post_edits: PostEdits = False,
    columns: Columns = None,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Compare a quality estimator with human ratings."""
    options: Keywords = {"columns": columns, "encoding": encoding, "config": config}
    options["scoring"] = given(estimator=estimator)
    _report(bitextile.evaluate_qe(ratings, langs, column=label, post_edits=post_edits, **options))


def _report(agreement: "Agreement") -> None:
    figures = agreement.pearson, agreement.mae, agreement.rmse, agreement.bias
    table(
        ("Pearson", "MAE", "RMSE", "Pearson with shuffled sources"), [[f"{n:.3f}" for n in figures]]
    )


COMMANDS = (score, align, calibrate, train_qe, evaluate_qe)
