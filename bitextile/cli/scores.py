"""Commands that measure pairs, and that fit the measures to people's judgements."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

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
    job_with,
    pair_files,
)
from bitextile.cli.printing import counted, lines, table
from bitextile.errors import InputError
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
    from bitextile.api import outputs
    from bitextile.api import pairs as work

    outputs.check_outputs(pairs, [output])
    scoring = {"calibration": calibration, "estimator": estimator}
    with job_with(config, encoding=encoding, columns=columns, scoring=scoring) as job:
        count, unscored = outputs.write_scores(work.score(job, pair_files(pairs), langs), output)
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

    from bitextile.api import alignment

    link = pl.format("{}-{}", pl.element().arr.first(), pl.element().arr.last())
    printed = [*["src_words", "tgt_words"] * words, "links"]
    with job_with(config, encoder=encoder, encoding=encoding, columns=columns) as job:
        frames = alignment.align(job, pair_files(pairs), langs, tokenized, method, layer, model)
        spelled = (rows.with_columns(pl.col("links").list.eval(link)) for rows in frames)
        line = pl.concat_str(pl.col(printed).list.join(" "), separator="\t")
        lines(rows.select(line).to_series() for rows in spelled)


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
    from bitextile.api import calibration as judging
    from bitextile.api import outputs

    outputs.check_outputs([verdicts], [output], kinds=[".json"])
    with job_with(config, encoding=encoding, columns=columns) as job:
        fitted = judging.calibrate(job, verdicts, langs, label, good or (), bad or ())
    outputs.write_json(output, fitted.calibration)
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
    from bitextile.api import calibration as judging
    from bitextile.api import training
    from bitextile.workspace.workspace import Workspace

    expert = architecture == "expert"
    loop = given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, seed=seed)
    remedies = {"augment": augment, "adversarial": adversarial, "focal": focal}
    own = given(encoder=encoder, freeze=freeze) | {name: on for name, on in remedies.items() if on}
    for name in [*own, *given(mix=mix)] if expert else given(bitext=bitext):
        raise InputError(f"--{name} is not for the architecture {architecture}. Leave it out.")
    if expert and ratings and not bitext:
        raise InputError("Bilingual Expert first learns from pairs. Name them with --bitext.")
    scoring = {"estimator": str(output)}
    with job_with(None, encoding=encoding, columns=columns, scoring=scoring) as job:
        if ratings:
            rated = judging.rated(job, ratings, langs, label, post_edits)
        else:
            rated, pairs = judging.annotated(Workspace(folder), langs)
        if bitext:
            pairs = training.usable(job, pair_files(bitext), job.pair(langs), "training")
        mixed = judging.rated(job, mix[0], mix[1:], label, post_edits) if mix else None
        held = judging.rated(job, dev, langs, label, post_edits) if dev else None
        if expert:
            pairs = pairs if held is None else pairs.join(held, on="src", how="anti")
            judging.train_expert(job, rated, pairs, langs, output, **loop)
        else:
            judging.train_qe(job, rated, mixed, output, architecture=architecture, **loop, **own)
        note(f"Wrote {output}. Use it with --estimator, or as `estimator` under [scoring].")
        if held is not None:
            _report(judging.evaluate_qe(job, held, langs))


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
    from bitextile.api import calibration as judging

    with job_with(
        config, encoding=encoding, columns=columns, scoring={"estimator": estimator}
    ) as job:
        _report(
            judging.evaluate_qe(job, judging.rated(job, ratings, langs, label, post_edits), langs)
        )


def _report(found: "Agreement") -> None:
    figures = found.pearson, found.mae, found.rmse, found.bias
    table(
        ("Pearson", "MAE", "RMSE", "Pearson with shuffled sources"), [[f"{n:.3f}" for n in figures]]
    )


COMMANDS = (score, align, calibrate, train_qe, evaluate_qe)
