"""Active-learning selection on files."""

from collections.abc import Sequence

import polars as pl

from bitextile.pipeline.annotation import picking
from bitextile.pipeline.files.job import Job, Texts
from bitextile.pipeline.files.pairs import sentences
from bitextile.schemas.tables import PASSED
from bitextile.tasks.select.choose import Choice
from bitextile.tasks.split.members import holding, keys_in
from bitextile.text.keys import key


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

    def read(*given: Texts | None) -> pl.Series:
        parts = (part for texts in given if texts is not None for part in job.cleaned(texts, lang))
        return pl.concat([pl.Series("text", dtype=pl.String), *parts])

    known, held = read(seen), read(*holdouts)
    taken = pl.select(key(pl.lit(known))).to_series().implode()
    rows = pl.concat(
        own.filter(PASSED, ~pl.col("key").is_in(taken)).select("text", "source")
        for own in sentences(job, pool, lang, "pool")
    )
    rows = rows.filter(~holding(rows["text"], lang, keys_in(held, lang))) if len(held) else rows
    request = picking.Request(
        lang,
        choice,
        known,
        held,
        None if sample is None else read(sample),
        models,
        job.language(into) if into else None,
    )
    return picking.pick(job.tools, rows, request)[0].select(
        "text", "source", "words", "score", "why"
    )
