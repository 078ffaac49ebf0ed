"""`coverage` for languages that the encoder cannot read, from the statistical aligner."""

from collections.abc import Iterator

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.tables import KEPT
from bitextile.tasks.align.statistical import Aligner, divided
from bitextile.text.languages import LanguagePair

_FEWEST, _FITTED = 100, 20_000
_AT_ONCE = 5_000


def require_segmenters(langs: LanguagePair) -> None:
    """Raise now if `with_coverage` would need a library that is not installed."""
    divided(pl.DataFrame(schema={"src": pl.String, "tgt": pl.String}), langs)


def with_coverage(cache: Cache, pairs: Shards, langs: LanguagePair) -> Shards:
    """It rejects nothing: with little data, even a right pair has few links that others bear out."""
    if pairs.count(KEPT) < _FEWEST:
        return pairs

    def compute() -> Iterator[pl.DataFrame]:
        sample = fair_sample((rows.filter(KEPT)["id", "src", "tgt"] for rows in pairs), _FITTED)
        aligner = Aligner.fit(*divided(sample.unique("id", maintain_order=True), langs))
        for rows in pairs:
            parts = (
                pl.Series(aligner.coverage(*divided(part, langs)))
                for part in rows.iter_slices(_AT_ONCE)
            )
            found = pl.concat([pl.Series(dtype=pl.Float64), *parts]).cast(pl.Float32)
            yield rows.with_columns(coverage=pl.when(KEPT).then(found))

    return cache.step("coverage", 1, (pairs.cache_key, langs), compute)
