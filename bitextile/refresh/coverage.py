"""`coverage` for languages that the encoder cannot read, from the statistical aligner.

It rejects nothing: with little data, even a right pair has few links that other pairs bear out.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.scores import readable
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.refresh.road import pair_ranks
from bitextile.schemas.tables import NUMERIC_ID
from bitextile.storage.version import Version
from bitextile.tasks.align.statistical import Aligner, divided
from bitextile.text.languages import LanguagePair, pair_name

_FEWEST, _SAMPLE = 100, 20_000
_AT_ONCE = 5_000


@dataclass(frozen=True)
class _Sample:
    """The pairs that an aligner is fitted on. An id is a hash of the texts, so it stands for them."""

    pairs: Shards
    rows: pl.DataFrame

    @property
    def cache_key(self) -> object:
        return self.rows["id"]


def with_coverage(
    run: Runner, cache: Cache, checked: Mapping[LanguagePair, Shards], previous: Version | None
) -> dict[LanguagePair, Shards]:
    """Add `coverage` to the kept pairs of each language pair that the encoder cannot read."""
    known, calls = {}, {}
    for langs, pairs in checked.items():
        if readable(langs) or (ranks := pair_ranks(cache, pairs))["kept"].sum() < _FEWEST:
            continue
        kept = ranks.select("id").with_row_index("row").filter(ranks["kept"])
        earlier = kept.join(_published(previous, langs), "id")
        scores = pl.repeat(None, len(ranks), dtype=pl.Float32, eager=True)
        scores = scores.scatter(earlier["row"], earlier["coverage"])
        known[langs] = list(pairs.beside(ranks.select("kept", coverage=scores)))
        if lacking := [(shard, rows) for shard, rows in known[langs] if _is_lacking(rows)]:
            sample = kept.bottom_k(_SAMPLE, by="id")
            aligner = _fit(cache, _Sample(pairs, sample.unique("id").sort("id")), langs)
            calls[langs] = [(cache, s.only("src"), rows, aligner, langs) for s, rows in lacking]
    measured = {langs: iter(layers) for langs, layers in run.parts(align_words, calls).items()}
    covered = dict(checked)
    for langs, shards in known.items():
        layers = (
            next(measured[langs]) if _is_lacking(rows) else cache.store([_layer(rows["coverage"])])
            for _, rows in shards
        )
        covered[langs] = checked[langs].plus(Shards.joined(layers))
    return covered


def _published(previous: Version | None, langs: LanguagePair) -> pl.DataFrame:
    """The scores that stay as they were published.

    Nearly any change alters a large corpus's sample a little, and with it every score. So once the
    sample is full, and more pairs would make the aligner no better, a pair keeps its first score.
    """
    name, none = pair_name(langs), pl.DataFrame(schema={"id": pl.UInt64, "coverage": pl.Float32})
    counts = previous.manifest.pairs.get(name) if previous else None
    if not (previous and counts and counts.kept >= _SAMPLE and {*langs} <= {*previous.languages}):
        return none
    parts = (*previous.intact(f"data/{name}/*"), *previous.intact(f"rejected/{name}/pairs-*"))
    scores = pl.concat(
        [none.lazy(), *(part.scan().select(NUMERIC_ID, "coverage") for part in parts)]
    )
    return scores.drop_nulls().collect()


def _is_lacking(rows: pl.DataFrame) -> bool:
    return (rows["kept"] & rows["coverage"].is_null()).any()


def _layer(scores: pl.Series) -> pl.DataFrame:
    """Through NumPy, so that the same scores give the same bytes wherever they come from."""
    return pl.Series("coverage", scores.to_numpy(), pl.Float32, nan_to_null=True).to_frame()


@step(version=1)
def _fit(sample: _Sample, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    aligner = Aligner.fit(*divided(sample.pairs.take(sample.rows["row"], ["src", "tgt"]), langs))
    yield from (aligner.pairs, *aligner.shares)


@step(version=1, light=True)
def align_words(
    pairs: Shard, known: pl.DataFrame, fitted: Shards, langs: LanguagePair
) -> pl.DataFrame:
    """Measure the `coverage` of the `kept` pairs that have none yet."""
    table, *shares = fitted
    aligner, rows = Aligner(table, shares), (known["kept"] & known["coverage"].is_null()).arg_true()
    parts = pairs.read("src", "tgt")[rows].iter_slices(_AT_ONCE)
    scores = np.concatenate([aligner.coverage(*divided(part, langs)) for part in parts])
    return _layer(known["coverage"].clone().scatter(rows, scores.astype(np.float32)))
