"""Fitting scores to human judgements of pairs: verdicts, ratings and post-edits."""

from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, Unpack

import polars as pl

from bitextile.api.job import File, Job, Pairs, job
from bitextile.api.options import Keywords, ReadKeywords
from bitextile.api.outputs import check_new_folder, check_outputs
from bitextile.api.training import usable_pairs
from bitextile.corpus.pool import Pool
from bitextile.engine.scores import MEASURABLE
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, write_text
from bitextile.formats.rows import ReadOptions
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
"""Pairs with a judgement of each, which is in the third column unless another is named."""

_GOOD = ("1", "true", "yes", "good", "keep")
_BAD = ("0", "false", "no", "bad", "reject")


def calibrate(
    verdicts: Labelled,
    langs: Sequence[str],
    *,
    column: str | None = None,
    good: Collection[str] = (),
    bad: Collection[str] = (),
    output: File | None = None,
    **options: Unpack[Keywords],
) -> fitting.Calibrated:
    """Fit `quality` to your `verdicts` on pairs in the two `langs`.

    Args:
        column: The column of the verdicts, if it is not the third.
        good: The verdicts that mean good. By default 1, true, yes, good and keep.
        bad: Likewise for bad. If both are given, pairs with any other verdict are left out.
        output: A .json file to write, for use as `scoring={"calibration": output}`.

    Returns:
        The `calibration`, and a `table` of precision and recall by threshold, before and after.

    >>> fitted = bitextile.calibrate("verdicts.tsv", ("zh", "en"), output="calibration.json")
    >>> fitted.table.columns[:3]
    ['threshold', 'precision before', 'recall before']
    """
    check_outputs(verdicts, output, kinds=[".json"])
    meanings = {word.lower(): False for word in bad or _BAD}
    meanings |= {word.lower(): True for word in good or _GOOD}
    with job(options) as work:
        languages = work.pair(langs, encoded=True)
        rows = _read_labels(work, verdicts, languages, column)
        verdict = pl.col("label").str.to_lowercase().str.strip_suffix(".0")
        rows = rows.with_columns(good=verdict.replace_strict(meanings, default=None))
        if not (good and bad):
            fix = "Write good or bad, or name your own verdicts with --good and --bad."
            _refuse(rows.filter(pl.col("good").is_null()), verdicts, "a verdict", fix)
        rows = rows.drop_nulls("good")
        fitting.check_verdicts(rows["good"])
        with progress("Scoring", 2 * len(rows)) as advance:
            measures = work.models.scorer(languages).measures(rows, advance)
    fitted = fitting.calibrate(measures, rows["good"], languages)
    if output:
        write_text(Path(output), fitted.calibration.model_dump_json())
    return fitted


def train_qe(
    ratings: Labelled | None,
    langs: Sequence[str],
    *,
    output: File,
    folder: str | Path = ".",
    dev: Labelled | None = None,
    column: str | None = None,
    post_edits: bool = False,
    architecture: Literal["mono", "siamese", "expert"] = "mono",
    bitext: Pairs | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    freeze: int | None = None,
    seed: int = 0,
    mix: tuple[Labelled, str, str] | None = None,
    augment: bool = False,
    adversarial: bool = False,
    focal: bool = False,
    **options: Unpack[ReadKeywords],
) -> Agreement | None:
    """Train a quality estimator for translations from the first of `langs` into the second.

    Args:
        ratings: Sources, translations and a rating of each. With None, it learns from the
            annotators' post-edits in the workspace in `folder`.
        output: A new folder, for use as `scoring={"estimator": output}`.
        dev: Further ratings to evaluate it on.
        column: The column of the ratings, if it is not the third.
        post_edits: Whether that column holds post-edits. The rating is then 1 - HTER.
        architecture: TransQuest's mono or siamese, or expert for Bilingual Expert.
        bitext: For expert, the pairs that its predictor learns from.
        encoder: For TransQuest, a hub name or a folder to start from. By default XLM-R.
        epochs, batch_size, learning_rate: By default 3, 16 and 2e-5, or for expert 6, 32 and 2e-3.
        freeze: How many of the encoder's lowest layers are not trained.
        seed: Of the first weights and the order of batches.
        mix, augment, adversarial, focal: Remedies for an estimator that ignores the source.
            See docs/scores.md. `mix` is another language pair's ratings and its two codes.

    Returns:
        Its agreement with `dev`, as from `evaluate_qe`, or None without that.

    >>> bitextile.train_qe("ratings.tsv", ("en", "de"), output="qe", encoder="my-bert", epochs=1)
    >>> bitextile.score("dev.tsv", ("en", "de"), scoring={"estimator": "qe"})["qe"].null_count()
    0
    """
    is_expert, output = architecture == "expert", Path(output)
    loop = _given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, seed=seed)
    transquest = _given(
        encoder=encoder, freeze=freeze, augment=augment, adversarial=adversarial, focal=focal
    )
    if misplaced := list(transquest | _given(mix=mix) if is_expert else _given(bitext=bitext)):
        raise InputError(
            f"--{misplaced[0]} is not for the architecture {architecture}. Leave it out."
        )
    if is_expert and ratings is not None and bitext is None:
        raise InputError("Bilingual Expert first learns from pairs. Name them with --bitext.")
    check_new_folder(output)
    with job({**options, "scoring": {"estimator": output}}) as work:
        if ratings is None:
            rated, pairs = _annotators_ratings(Workspace(folder), langs)
        else:
            rated = _read_ratings(work, ratings, langs, column, post_edits)
        if bitext is not None:
            pairs = usable_pairs(work, bitext, work.pair(langs), "training")
        mixed = _read_ratings(work, mix[0], mix[1:], column, post_edits) if mix else rated.clear()
        held = None if dev is None else _read_ratings(work, dev, langs, column, post_edits)
        if is_expert:
            pairs = pairs if held is None else pairs.join(held, on="src", how="anti")
            _train_expert(pairs, rated, work.pair(langs), output, loop)
        else:
            fields = {"architecture": architecture, **loop, **transquest}
            _train_transquest(work, rated, mixed, output, fields)
        return None if held is None else _agreement(work, held, langs)


def evaluate_qe(
    ratings: Labelled,
    langs: Sequence[str],
    *,
    column: str | None = None,
    post_edits: bool = False,
    **options: Unpack[Keywords],
) -> Agreement:
    """Compare the built-in quality estimator, or `scoring={"estimator": ...}`, with human ratings.

    `ratings`, `langs`, `column` and `post_edits` are as for `train_qe`. Returns the `pearson`
    correlation, `mae`, `rmse`, and as `bias` the correlation when the sources are shuffled.

    >>> bitextile.evaluate_qe("ratings.tsv", ("en", "de")).pearson > 0.5
    True
    """
    with job(options) as work:
        return _agreement(work, _read_ratings(work, ratings, langs, column, post_edits), langs)


def _given(**keywords: object) -> dict[str, object]:
    return {k: v for k, v in keywords.items() if v is not None and v is not False}


def _train_expert(
    bitext: pl.DataFrame,
    rated: pl.DataFrame,
    langs: LanguagePair,
    output: Path,
    options: dict[str, object],
) -> None:
    from bitextile.backtranslation import expert
    from bitextile.training.objectives.expert import RATING

    chosen = validated(type(RATING), RATING.model_dump() | options, "options")
    expert.train(bitext, rated, langs, output, chosen)


def _train_transquest(
    work: Job, rated: pl.DataFrame, mixed: pl.DataFrame, output: Path, options: dict[str, object]
) -> None:
    from bitextile.training.estimation import EstimationOptions, train_estimator

    chosen = validated(EstimationOptions, options, "options")
    checkpoint = locate(work.models.model(chosen.encoder)).folder
    model = train_estimator(checkpoint, rated, mixed, chosen)
    with atomically(output) as draft:
        model.save(draft)


def _agreement(work: Job, rated: pl.DataFrame, codes: Sequence[str]) -> Agreement:
    scorer = work.models.scorer(work.scorable_pair(codes))
    with progress("Estimating", 4 * len(rated)) as advance:
        return agreement(rated, lambda rows: scorer.estimates(rows, advance).to_numpy())


def _annotators_ratings(
    workspace: Workspace, codes: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A direction's ratings, from annotators' post-edits, and its training pairs."""
    langs = workspace.direction(codes)
    items = chain.from_iterable(workspace.annotated.values())
    if (rows := human.post_edits(workspace.log, items, langs)).is_empty():
        raise InputError(
            f"No annotator has post-edited a translation from {langs[0]} to {langs[1]}.\n"
            "Send out a batch with drafts, or a review batch: bitextile select"
        )
    return _as_ratings(rows, workspace.log.file, langs, True), Pool.of(workspace).training(langs)


def _read_ratings(
    work: Job, given: Labelled, codes: Sequence[str], column: str | None, post_edits: bool
) -> pl.DataFrame:
    langs = work.pair(codes)
    return _as_ratings(_read_labels(work, given, langs, column), given, langs, post_edits)


def _as_ratings(
    rows: pl.DataFrame, given: Labelled, langs: LanguagePair, post_edits: bool
) -> pl.DataFrame:
    """`src`, `tgt` and a `rating`: each label as a number, or 1 - HTER if it is a post-edit."""
    if post_edits:
        rows = rows.with_columns(rating=1 - hter(rows["tgt"], rows["label"], langs[1]))
    else:
        rows = rows.with_columns(rating=pl.col("label").cast(pl.Float64, strict=False))
        unreadable = rows.filter(pl.col("rating").is_finite().ne_missing(True))
        _refuse(unreadable, given, "a rating", "Write it as 0.5, or pass --post-edits.")
    if rows["rating"].n_unique() < 2:
        raise InputError(f"{_name(given)} has no two pairs with different ratings.")
    return rows.select("src", "tgt", "rating")


def _read_labels(
    work: Job, given: Labelled, langs: LanguagePair, column: str | None
) -> pl.DataFrame:
    """The cleaned pairs that can be scored and have a `label`."""
    reading = validated(ReadOptions, dict(work.reading, columns=[column or 3]), "options")
    labels = pl.concat(Job(work.models, reading).open(given, ())[1])
    labels = labels.select("line", label=clean(labels["text"], langs[1]))
    rows = pl.concat(work.open(given, langs)[1])
    _refuse(rows.filter("malformed").with_columns(label="src"), given, "a whole row", "Mend it.")
    rows = clean_pairs(rows, langs).join(labels, on="line", maintain_order="left")
    return rows.filter(MEASURABLE, pl.col("label") != "")


def _name(given: Labelled) -> object:
    return "The frame" if isinstance(given, pl.DataFrame) else given


def _refuse(rows: pl.DataFrame, given: Labelled, what: str, fix: str) -> None:
    """Raise for the first of `rows`, if there is one."""
    if len(rows):
        line, label = rows["line", "label"].row(0)
        raise InputError(f"{_name(given)}, line {line}: {label[:60]!r} is not {what}.\n{fix}")
