"""What the steps of back-translation share: the data, the options and the store of rounds."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from bitextile.corpus.pool import Pool
from bitextile.storage.rounds import Rounds
from bitextile.text.hashing import hashed
from bitextile.text.languages import LanguagePair
from bitextile.workspace.backtranslation_options import BacktranslationOptions
from bitextile.workspace.models import Models
from bitextile.workspace.workspace import Workspace


@dataclass(frozen=True)
class Context:
    pool: Pool
    language_pairs: list[LanguagePair]
    """All of the workspace's, whether they are back-translated or not."""
    rounds: Rounds
    models: Models
    options: BacktranslationOptions

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        pool, options = Pool.of(workspace), workspace.config.backtranslate
        return cls(pool, workspace.pairs, workspace.rounds, workspace.models, options)

    def targets(self, langs: LanguagePair) -> pl.Series:
        """The real text to back-translate for a direction, sampled by hash down to `max_ratio`."""
        paired = self.pool.training(langs)["tgt"].alias("text")
        limit, sample = round(self.options.max_ratio * len(paired)), paired.clear().to_frame()
        shards = (
            [paired.unique().to_frame()]
            if self.options.text == "pairs"
            else self.pool.sentences(langs[1], self.pool.paired(self.language_pairs))
        )
        for rows in shards:
            sample = pl.concat([sample, rows[["text"]]]).sort(hashed(pl.col("text"))).head(limit)
        return sample["text"]
