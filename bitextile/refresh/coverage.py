"""`coverage` for languages that the encoder cannot read, from the statistical aligner.

It rejects nothing: with little data, even a right pair has few links that other pairs bear out.

An aligner learns from a sample of the pairs. Nearly any change to a large corpus would alter that
sample a little, and with it every score and every file. So a version stores an aligner that had a
full sample, and later versions use it until the corpus has doubled.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.scores import readable
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.refresh.road import KEPT_COLUMNS, add_columns, pair_ranks
from bitextile.schemas.tables import KEPT
from bitextile.storage.version import Version, aligner_file
from bitextile.tasks.align.statistical import Aligner, divided
from bitextile.text.languages import LanguagePair, pair_name

_FEWEST, _SAMPLE = 100, 20_000
_AT_ONCE = 5_000
# An aligner knows words by Polars' hash, which another release of Polars may compute otherwise.
_HASH_CHECK = pl.lit("word").hash()


@dataclass(frozen=True)
class Covered:
    pairs: dict[LanguagePair, Shards]
    aligners: dict[LanguagePair, pl.DataFrame]
    """Those that the version is to store."""


def with_coverage(
    run: Runner, cache: Cache, checked: Mapping[LanguagePair, Shards], previous: Version | None
) -> Covered:
    """Add `coverage` to the kept pairs of each language pair that the encoder cannot read."""
    aligners, stored = {}, {}
    for langs, pairs in checked.items():
        if readable(langs) or (count := int(pair_ranks(cache, pairs)["kept"].sum())) < _FEWEST:
            continue
        aligner = _stored(previous, langs, count)
        if aligner is None:
            aligner = _fit(cache, pairs.only("src", *KEPT_COLUMNS), langs, cache).columns()
        aligners[langs] = _tables(cache, aligner).single
        if aligner["pairs"][0] >= _SAMPLE:
            stored[langs] = aligner
    covered = add_columns(
        run,
        cache,
        align_words,
        {langs: checked[langs] for langs in aligners},
        lambda langs, shard: (shard.only("src", *KEPT_COLUMNS), aligners[langs], langs),
    )
    return Covered({**checked, **covered}, stored)


def _stored(previous: Version | None, langs: LanguagePair, count: int) -> pl.DataFrame | None:
    """The last version's aligner, if it will still do for so many pairs."""
    if previous and {*langs} <= {*previous.languages}:
        for part in previous.intact(aligner_file(pair_name(langs))):
            aligner = part.stored().collect()
            if aligner.select((pl.col("check") == _HASH_CHECK) & (count < 2 * pl.col("pairs")))[
                0, 0
            ]:
                return aligner
    return None


@step(version=1)
def _fit(pairs: Shards, langs: LanguagePair, cache: Cache) -> pl.DataFrame:
    """An aligner's three tables as one, with the number of `pairs` that its sample was drawn from."""
    kept = pair_ranks(cache, pairs).with_row_index("row").filter("kept")
    sample = kept.bottom_k(_SAMPLE, by="id").unique("id").sort("id")
    aligner = Aligner.fit(*divided(pairs.take(sample["row"], ["src", "tgt"]), langs))
    tables = (t.with_columns(table=n) for n, t in enumerate((aligner.pairs, *aligner.shares)))
    return pl.concat(tables, how="diagonal").with_columns(pairs=len(kept), check=_HASH_CHECK)


@step(version=1)
def _tables(aligner: pl.DataFrame) -> pl.DataFrame:
    """The same shard, whether an aligner was fitted just now or read from a version."""
    return aligner.drop("pairs", "check")


@step(version=1, light=True)
def align_words(pairs: Shard, fitted: Shard, langs: LanguagePair) -> pl.DataFrame:
    tables = [fitted.read().filter(table=number) for number in range(3)]
    aligner = Aligner(
        tables[0]["key", "src", "tgt", "count"], [t["word", "share"] for t in tables[1:]]
    )
    rows = pairs.read("src", "tgt", KEPT.alias("kept"))
    parts = (aligner.coverage(*divided(part, langs)) for part in rows.iter_slices(_AT_ONCE))
    scores = pl.Series(np.concatenate([[], *parts]), dtype=pl.Float32)
    return rows.select(coverage=pl.when("kept").then(scores))
