"""Inducing a bilingual lexicon from pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from bitextile.api import alignment, exports
from bitextile.api.job import File, Job, Pairs, job
from bitextile.api.options import Keywords
from bitextile.api.outputs import check_outputs, write_frames
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.tables import PASSED
from bitextile.tasks.align.links import LONGEST
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.lexicon import methods
from bitextile.workspace.workspace import Workspace

_MOST_PAIRS = 200_000
_METHODS = ("links", *methods.METHODS)


def lexicon(
    pairs: Pairs | None,
    langs: Sequence[str],
    *,
    method: str = "statistical",
    best: int = 1,
    output: File | None = None,
    folder: str | Path = ".",
    version: str | None = None,
    **options: Unpack[Keywords],
) -> pl.DataFrame:
    """Induce translations for the frequent words of the first of `langs`.

    Args:
        pairs: The pairs to learn from, or None for the training pairs of a `version`, by
            default the latest, of the workspace in `folder`.
        method: statistical, links, pmi, cpe or procrustes.
        best: How many translations each word gets.
        output: A .tsv, .jsonl or .parquet file to write them to as well.

    Returns:
        A row for each translation: `src`, `tgt` and `score`.

    >>> bitextile.lexicon("train.tsv", ("en", "de")).filter(src="house")["tgt"].item()
    'haus'
    """
    check_outputs(pairs, output, kinds=(".tsv", ".jsonl", ".parquet"))
    if method not in _METHODS:
        raise InputError(f"{method} is not a method. Choose from: {', '.join(_METHODS)}.")
    if pairs is None:
        if output:
            Workspace(folder).refuse_as_output(Path(output))
        pairs = exports.pairs(folder, version=version, direction="-".join(langs))
    with job(options) as work:
        languages = work.pair(langs, encoded=method == "links")
        short = pl.all_horizontal(pl.col("src", "tgt").str.len_chars() <= LONGEST)
        frames = (rows.filter(PASSED, short) for rows in work.drafts(pairs, languages))
        sample = fair_sample((rows["id", "src", "tgt"] for rows in frames), _MOST_PAIRS)
        if sample.is_empty():
            entries = pl.DataFrame(schema={"src": pl.String, "tgt": pl.String, "score": pl.Float32})
        elif method == "links":
            entries = methods.best(_from_links(work, sample, langs), best)
        else:
            entries = methods.best(methods.METHODS[method](*divided(sample, languages)), best)
    if output:
        write_frames(entries.lazy(), output, ("src", "tgt", "score"))
    return entries


def _from_links(work: Job, pairs: pl.DataFrame, codes: Sequence[str]) -> pl.DataFrame:
    """Score each two words by how often the encoder's word alignment links them."""
    aligned = pl.concat(alignment.linked(Job(work.models, ReadOptions()), pairs, codes))
    src, tgt = (
        aligned[f"{side}_words"].list.eval(pl.element().str.to_lowercase().str.strip_suffix("་"))
        for side in ("src", "tgt")
    )
    links = aligned.select("links").with_row_index("row").explode("links").drop_nulls()
    links = links.select("row", i=pl.col("links").arr.first(), j=pl.col("links").arr.last())
    are_words = pl.all_horizontal(pl.col("src", "tgt").str.contains(r"[\p{L}\p{N}]"))
    return methods.from_links(src, tgt, links).filter(are_words)
