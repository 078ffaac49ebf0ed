"""Mask-Predict's loss (Ghazvininejad et al. 2019): masked target tokens, and the target length."""

import torch
from torch import Tensor

from bitextile.models.translate.mask_predict import MaskPredictor, lowest
from bitextile.training.batches import Batch
from bitextile.training.objectives.cross_entropy import Objective

_LENGTH = 0.1  # The weight of the length loss, as in fairseq.


class MaskPredict(Objective):
    NETWORK = MaskPredictor

    def loss(self, network: MaskPredictor, batch: Batch) -> Tensor:
        source, tgt = network.encode(batch.src), batch.tgt
        lengths = (tgt != network.pad).sum(1) - 1
        counts = (torch.rand(len(tgt), device=tgt.device) * lengths).long() + 1
        masked = lowest(torch.rand(tgt.shape, device=tgt.device), counts, lengths)
        token_loss = self.predicted(network, network.fill(tgt, masked, source), tgt, masked)
        length_loss = -network.length(source).log_prob(lengths.clamp(min=1).log()).mean()
        # The dev loss leaves this term out: it can be negative, which early stopping cannot handle.
        return token_loss + _LENGTH * length_loss * network.training
