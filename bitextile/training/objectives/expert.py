"""Training Bilingual Expert: first its predictor on bitext, and then its rater on HTER."""

import polars as pl
import torch
from torch import Tensor

from bitextile.models.expert import Expert, Predictor
from bitextile.training.batches import Batch
from bitextile.training.loop import LoopOptions, train
from bitextile.training.objectives.cross_entropy import Objective

RATING = LoopOptions(epochs=6, batch_size=32, learning_rate=2e-3)


class Predicting(Objective):
    NETWORK = Predictor

    def loss(self, network: Predictor, batch: Batch) -> Tensor:
        return self.predicted(
            network, network.around(batch.src, batch.tgt)[0], batch.tgt, batch.tgt != network.pad
        )


def teach_rater(expert: Expert, rated: pl.DataFrame, options: LoopOptions) -> None:
    """Fit the BiLSTM to each `src` and `tgt`'s `rating`. The predictor stays as it is."""
    torch.manual_seed(options.seed)
    features = expert.features(rated["src", "tgt"].rows())
    ratings = torch.tensor(rated["rating"].to_list())
    expert.rater.start_from(features, ratings)

    def loss(rows: list[int]) -> Tensor:
        return (expert.rater([features[row] for row in rows]) - ratings[rows]).square().mean()

    rows = range(len(features))
    train(expert.rater, rows, lambda row: len(features[row]), loss, options, "Learning the ratings")
