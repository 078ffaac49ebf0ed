"""Learning from what people said of pairs: verdicts, ratings and post-edits."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.api.job import File, Job
from bitextile.api.outputs import check_new_folder
from bitextile.corpus.pool import Pool
from bitextile.engine.scores import MEASURABLE
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically
from bitextile.models.hub import locate
from bitextile.progress import progress
from bitextile.refresh import human
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.score import calibrate as fitting
from bitextile.tasks.score.agreement import Agreement, agreement, hter
from bitextile.text.cleaning import clean
from bitextile.text.languages import LanguagePair
from bitextile.workspace.config import validated
from bitextile.workspace.workspace import Workspace

Labelled = File | pl.DataFrame

GOOD = ("1", "true", "yes", "good", "keep")
BAD = ("0", "false", "no", "bad", "reject")


def calibrate(
    job: Job,
    given: Labelled,
    codes: Sequence[str],
    column: str | None = None,
    good: Collection[str] = (),
    bad: Collection[str] = (),
) -> fitting.Calibrated:
    """Fit `quality` to verdicts. Where `good` and `bad` name them, other verdicts are left out."""
    langs = job.pair(codes, encoded=True)
    rows = _labelled(job, given, langs, column)
    meanings = {word.lower(): False for word in bad or BAD} | {
        word.lower(): True for word in good or GOOD
    }
    verdict = pl.col("label").str.to_lowercase().str.strip_suffix(".0")
    rows = rows.with_columns(good=verdict.replace_strict(meanings, default=None))
    if not (good and bad):
        fix = f"Write {GOOD[3]} or {BAD[3]}, or name your own verdicts with --good and --bad."
        _refuse(rows.filter(pl.col("good").is_null()), given, "a verdict", fix)
    rows = rows.drop_nulls("good")
    fitting.check_verdicts(rows["good"])
    with progress("Scoring", 2 * len(rows)) as advance:
        measures = job.models.scorer.measures(rows, langs, advance)
    return fitting.calibrate(measures, rows["good"], langs)


def rated(
    job: Job, given: Labelled, codes: Sequence[str], column: str | None, post_edits: bool
) -> pl.DataFrame:
    """`src`, `tgt` and a `rating`: the number given, or 1 less the HTER to the post-edit given."""
    langs = job.pair(codes)
    rows = _labelled(job, given, langs, column)
    return _rated(rows, given, langs, post_edits)


def annotated(workspace: Workspace, codes: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A direction's ratings, from annotators' post-edits, and its training pairs."""
    langs = workspace.direction(codes)
    if (rows := human.post_edits(workspace, langs)).is_empty():
        raise InputError(
            f"No annotator has post-edited a translation from {langs[0]} to {langs[1]}.\n"
            "Send out a batch with drafts, or a review batch: bitextile select"
        )
    return _rated(rows, workspace.log.file, langs, True), Pool.of(workspace).training(langs)


def _rated(
    rows: pl.DataFrame, given: Labelled, langs: LanguagePair, post_edits: bool
) -> pl.DataFrame:
    if post_edits:
        rows = rows.with_columns(rating=1 - hter(rows["tgt"], rows["label"], langs[1]))
    else:
        rows = rows.with_columns(rating=pl.col("label").cast(pl.Float64, strict=False))
        unreadable = rows.filter(pl.col("rating").is_finite().ne_missing(True))
        _refuse(unreadable, given, "a rating", "Write it as 0.5, or pass --post-edits.")
    if rows["rating"].n_unique() < 2:
        raise InputError(f"{_name(given)} has no two pairs with different ratings.")
    return rows.select("src", "tgt", "rating")


def train_qe(
    job: Job, ratings: pl.DataFrame, mixed: pl.DataFrame | None, output: Path, **options: Any
) -> None:
    """Train an estimator, and save it in a new folder."""
    from bitextile.training.estimation import EstimationOptions, train_estimator

    chosen = validated(EstimationOptions, options, "options")
    check_new_folder(output)
    checkpoint = locate(job.models.model(chosen.encoder)).folder
    model = train_estimator(
        checkpoint, ratings, ratings.clear() if mixed is None else mixed, chosen
    )
    with atomically(output) as draft:
        model.save(draft)


def train_expert(
    job: Job,
    ratings: pl.DataFrame,
    bitext: pl.DataFrame,
    codes: Sequence[str],
    output: Path,
    **options: Any,
) -> None:
    from bitextile.backtranslation import expert
    from bitextile.training.objectives.expert import RATING

    chosen = validated(type(RATING), RATING.model_dump() | options, "options")
    check_new_folder(output)
    expert.train(bitext, ratings, job.pair(codes), output, chosen)


def evaluate_qe(job: Job, ratings: pl.DataFrame, codes: Sequence[str]) -> Agreement:
    """Compare the configured estimator with human ratings."""
    scorer = job.models.scorer
    langs = job.pair(codes, encoded=not scorer.named(job.pair(codes)))
    with progress("Estimating", 4 * len(ratings)) as advance:
        return agreement(ratings, lambda rows: scorer.estimates(rows, langs, advance).to_numpy())


def _labelled(job: Job, given: Labelled, langs: LanguagePair, column: str | None) -> pl.DataFrame:
    """The clean pairs that have a `label`, which is in the third column unless one is named."""
    reading = job.reading.model_dump() | {"columns": [column or 3]}
    labeller = Job(job.models, validated(type(job.reading), reading, "options"))
    labels = pl.concat(labeller.open(given, ())[1])
    labels = labels.select("line", label=clean(labels["text"], langs[1]))
    rows = pl.concat(job.open(given, langs)[1])
    _refuse(rows.filter("malformed").with_columns(label="src"), given, "a whole row", "Mend it.")
    rows = clean_pairs(rows, langs).join(labels, on="line", maintain_order="left")
    return rows.filter(MEASURABLE, pl.col("label") != "")


def _name(given: Labelled) -> object:
    return "The frame" if isinstance(given, pl.DataFrame) else given


def _refuse(rows: pl.DataFrame, given: Labelled, what: str, fix: str) -> None:
    if len(rows):
        line, label = rows["line", "label"].row(0)
        raise InputError(f"{_name(given)}, line {line}: {label[:60]!r} is not {what}.\n{fix}")
