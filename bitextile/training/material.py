"""A translator's training data, and temperature sampling over its languages."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import polars as pl

from bitextile.models.estimator import Judge
from bitextile.tasks.views import mixture
from bitextile.text.hashing import PAIR_HASH, hash_sum
from bitextile.text.languages import Language, LanguagePair
from bitextile.training.presets import TrainingOptions

Key = TypeVar("Key")


@dataclass(frozen=True)
class Material:
    pairs: Mapping[LanguagePair, pl.DataFrame]
    """Each direction's `src` and `tgt`. The first direction is that of the dev set."""
    texts: Mapping[Language, pl.Series] = field(default_factory=dict)
    judge: Judge | None = None

    @property
    def langs(self) -> LanguagePair:
        return next(iter(self.pairs))

    @property
    def languages(self) -> list[Language]:
        return list(
            dict.fromkeys([*(lang for direction in self.pairs for lang in direction), *self.texts])
        )

    @property
    def sides(self) -> list[pl.Series]:
        """Both sides of every direction, and the monolingual texts."""
        paired = (rows[side] for rows in self.pairs.values() for side in ("src", "tgt"))
        return [*paired, *self.texts.values()]

    @property
    def identity(self) -> object:
        paired = [rows.select(PAIR_HASH.sum()).item() for rows in self.pairs.values()]
        monolingual = [hash_sum(text) for text in self.texts.values()]
        directions = [[lang.tag for lang in direction] for direction in self.pairs]
        return paired, monolingual, directions, self.languages, self.judge and self.judge.key

    def both_ways(self) -> Self:
        reverse = {
            direction[::-1]: rows.select(src="tgt", tgt="src")
            for direction, rows in self.pairs.items()
        }
        return replace(self, pairs={**self.pairs, **reverse, **self.pairs})


def mixed(
    sources: Mapping[Key, pl.DataFrame], options: TrainingOptions, epoch: int
) -> dict[Key, pl.DataFrame]:
    """Resample each source for one epoch by temperature, and give every row a unique `id`."""
    temperature = mixture.warmed(options.temperature, epoch, options.warm_up)
    rates = mixture.rates({key: len(rows) for key, rows in sources.items()}, temperature)
    numbered = {"id": pl.int_range(pl.len()).cast(pl.String)}
    return {
        key: mixture.resampled(
            rows.with_columns(**numbered), rates[key], (options.seed, epoch)
        ).with_columns(**numbered)
        for key, rows in sources.items()
    }
