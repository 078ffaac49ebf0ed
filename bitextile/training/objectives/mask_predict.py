"""A conditional masked language model (Ghazvininejad et al. 2019), with the length to predict."""

import torch
from torch import Tensor

from bitextile.models.translate.mask_predict import MaskPredictor, lowest
from bitextile.training.batches import Batch
from bitextile.training.objectives.cross_entropy import Objective

_LENGTH = 0.1  # The weight of its loss, as in fairseq.


class MaskPredict(Objective):
    NETWORK = MaskPredictor

    def loss(self, network: MaskPredictor, batch: Batch) -> Tensor:
        source, tgt = network.encode(batch.src), batch.tgt
        lengths = (tgt != network.pad).sum(1) - 1
        counts = (torch.rand(len(tgt), device=tgt.device) * lengths).long() + 1
        masked = lowest(torch.rand(tgt.shape, device=tgt.device), counts, lengths)
        words = self.predicted(network, network.fill(tgt, masked, source), tgt, masked)
        surprise = -network.length(source).log_prob(lengths.clamp(min=1).log()).mean()
        # A density's surprise can be negative, and the rule for stopping needs a positive loss.
        return words + _LENGTH * surprise * network.training
