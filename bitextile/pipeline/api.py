"""The Python API on files and frames. Other keyword options are those of bitextile.toml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.pipeline.files import aligning, judging
from bitextile.pipeline.files import pairs as on_pairs
from bitextile.pipeline.files import texts as on_texts
from bitextile.pipeline.files.job import Pairs, Texts, job
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.manifest import Manifest
from bitextile.schemas.tables import PAIRS, PASSED, conform
from bitextile.tasks.score.calibrate import Calibrated


class Filtered(NamedTuple):
    kept: pl.DataFrame
    rejected: pl.DataFrame


def embed(texts: Texts, lang: str, **options: Any) -> NDArray[np.float32]:
    """One unit vector for each sentence, or each line of a file."""
    with job(options) as work:
        return on_texts.embed(work, texts, lang)


def identify(texts: Texts, **options: Any) -> pl.Series:
    """The code of each sentence's language, or "und"."""
    with job(options) as work:
        return pl.concat(on_texts.identify(work, texts)).alias("lang")


def mine(
    a: Texts, b: Texts, langs: Sequence[str], *, documents: bool = False, **options: Any
) -> pl.DataFrame:
    """The translations between two collections of sentences that pass the default checks.

    With `documents`, one translates the other in order, and every aligned group is given.
    """
    with job(options) as work:
        return conform(pl.concat(on_pairs.mine(work, a, b, langs, documents)).filter(PASSED), PAIRS)


def filter(
    pairs: Pairs, langs: Sequence[str], *, rules_only: bool = False, **options: Any
) -> Filtered:
    """The pairs that pass every check, and the rest with their reasons."""
    with job(options) as work:
        rows = conform(pl.concat(on_pairs.filter(work, pairs, langs, rules_only)), PAIRS)
    return Filtered(rows.filter(PASSED), rows.filter(~PASSED))


def score(pairs: Pairs, langs: Sequence[str], **options: Any) -> pl.DataFrame:
    """Every pair in order, with its scores."""
    with job(options) as work:
        return conform(pl.concat(on_pairs.score(work, pairs, langs)), PAIRS)


def align(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    tokenized: bool = False,
    method: str = "context",
    layer: int | None = None,
    **options: Any,
) -> pl.DataFrame:
    """For every pair in order: `src_words`, `tgt_words` and the `links` between them, from 0."""
    with job(options) as work:
        return pl.concat(aligning.align(work, pairs, langs, tokenized, method, layer))


def calibrate(
    verdicts: judging.Labelled, langs: Sequence[str], *, column: str | None = None, **options: Any
) -> Calibrated:
    """Fit `quality` to pairs with a verdict of good or bad, by default in the third column."""
    with job(options) as work:
        return judging.calibrate(work, verdicts, langs, column)


def versions(folder: str | Path = ".") -> list[Manifest]:
    """The manifests of a workspace's versions, oldest first."""
    stored = Workspace(folder).versions
    return [stored.open(name).manifest for name in stored.names()]
