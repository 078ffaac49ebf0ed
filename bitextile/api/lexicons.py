"""A lexicon from some pairs."""

from collections.abc import Sequence

import polars as pl

from bitextile.api import alignment
from bitextile.api.job import Job, Pairs
from bitextile.api.pairs import drafts
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.tables import PASSED
from bitextile.tasks.align.links import LONGEST
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.lexicon import methods

MOST_PAIRS = 200_000

_NAMES = ("links", *methods.METHODS)


def lexicon(job: Job, pairs: Pairs, codes: Sequence[str], method: str, best: int) -> pl.DataFrame:
    """Each frequent word of the first language as `src`, with its best few `tgt` and their `score`."""
    if method not in _NAMES:
        raise InputError(f"{method} is not a method. Choose from: {', '.join(_NAMES)}.")
    langs = job.pair(codes, encoded=method == "links")
    short = pl.all_horizontal(pl.col("src", "tgt").str.len_chars() <= LONGEST)
    rows = fair_sample(
        (own.filter(PASSED, short)["id", "src", "tgt"] for own in drafts(job, pairs, langs)),
        MOST_PAIRS,
    )
    if rows.is_empty():
        return pl.DataFrame(schema={"src": pl.String, "tgt": pl.String, "score": pl.Float32})
    if method != "links":
        return methods.best(methods.METHODS[method](*divided(rows, langs)), best)
    found = pl.concat(
        alignment.align(
            Job(job.models, ReadOptions()), rows["src", "tgt"], codes, False, "context", None
        )
    )
    src, tgt = (
        found[f"{side}_words"].list.eval(pl.element().str.to_lowercase().str.strip_suffix("་"))
        for side in ("src", "tgt")
    )
    links = found.select("links").with_row_index("row").explode("links").drop_nulls()
    links = links.select("row", i=pl.col("links").arr.first(), j=pl.col("links").arr.last())
    entries = methods.from_links(src, tgt, links)
    return methods.best(
        entries.filter(pl.all_horizontal(pl.col("src", "tgt").str.contains(r"[\p{L}\p{N}]"))), best
    )
