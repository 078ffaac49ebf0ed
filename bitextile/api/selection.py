"""Active-learning selection on files."""

from collections.abc import Sequence

import polars as pl

from bitextile.annotation import picking
from bitextile.api.job import Job, Texts
from bitextile.api.pairs import sentences
from bitextile.schemas.tables import PASSED
from bitextile.tasks.select.choose import Choice
from bitextile.tasks.split.held_out import HeldOut
from bitextile.text.keys import key
from bitextile.text.words import require_segmenter


def pick(
    job: Job,
    pool: Texts,
    code: str,
    choice: Choice,
    seen: Texts | None = None,
    holdouts: Sequence[Texts] = (),
    sample: Texts | None = None,
    models: Sequence[str] = (),
    into: str | None = None,
) -> pl.DataFrame:
    """The picked `text` in turn, with its `source`, `words`, `score` and `why`."""
    lang = job.language(code)

    def read(texts: Texts | None) -> pl.Series:
        parts = () if texts is None else job.cleaned(texts, lang)
        return pl.concat([pl.Series("text", dtype=pl.String), *parts])

    require_segmenter(lang)
    known = read(seen)
    held = pl.concat([known.clear(), *(job.test_set(own, lang) for own in holdouts)])
    taken = pl.select(key(pl.lit(known))).to_series().implode()
    rows = pl.concat(
        own.filter(PASSED, ~pl.col("key").is_in(taken)).select("text", "source")
        for own in sentences(job, pool, lang, "pool")
    )
    rows = rows.filter(~HeldOut.of(held, lang).holding(rows["text"]))
    request = picking.Request(
        lang,
        choice,
        known,
        held,
        None if sample is None else read(sample),
        models,
        job.language(into) if into else None,
    )
    return picking.pick(job.models, rows, request)[0].select(
        "text", "source", "words", "score", "why"
    )
