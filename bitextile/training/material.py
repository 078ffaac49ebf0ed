"""What a translator learns from, and the share of an epoch that each language has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import polars as pl

from bitextile.tasks.views import mixture
from bitextile.text.hashing import hashed
from bitextile.text.languages import Language, LanguagePair
from bitextile.training.presets import TrainingOptions

Key = TypeVar("Key")


@dataclass(frozen=True)
class Material:
    pairs: Mapping[LanguagePair, pl.DataFrame]
    """Each direction's `src` and `tgt`. The first is the one that the dev set is in."""
    texts: Mapping[Language, pl.Series] = field(default_factory=dict)
    estimate: Callable[[pl.DataFrame], pl.Series] | None = None
    """The `qe` of translations in the first direction."""

    @property
    def langs(self) -> LanguagePair:
        return next(iter(self.pairs))

    @property
    def languages(self) -> list[Language]:
        return list(dict.fromkeys([*(lang for way in self.pairs for lang in way), *self.texts]))

    @property
    def sides(self) -> list[pl.Series]:
        """All its text."""
        paired = (rows[side] for rows in self.pairs.values() for side in ("src", "tgt"))
        return [*paired, *self.texts.values()]

    @property
    def identity(self) -> object:
        sums = [pl.select(hashed(pl.lit(own)).sum()).item() for own in self.sides]
        return sums, [[lang.tag for lang in way] for way in self.pairs], self.languages

    def both_ways(self) -> Self:
        turned = {way[::-1]: rows.select(src="tgt", tgt="src") for way, rows in self.pairs.items()}
        return replace(self, pairs={**self.pairs, **turned, **self.pairs})


def mixed(
    sources: Mapping[Key, pl.DataFrame], options: TrainingOptions, epoch: int
) -> dict[Key, pl.DataFrame]:
    """An epoch's rows by temperature, each with an `id` of its own."""
    temperature = mixture.warmed(options.temperature, epoch, options.warm_up)
    rates = mixture.rates({key: len(rows) for key, rows in sources.items()}, temperature)
    numbered = {"id": pl.int_range(pl.len()).cast(pl.String)}
    return {
        key: mixture.resampled(
            rows.with_columns(**numbered), rates[key], (options.seed, epoch)
        ).with_columns(**numbered)
        for key, rows in sources.items()
    }
