"""REINFORCE on a trained model's beams, with a reward from BLEU and a quality estimator."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from bitextile.errors import InputError
from bitextile.models.translate.network import POSITIONS, Network
from bitextile.models.translate.pieces import END
from bitextile.training.batches import Batch, Corpus
from bitextile.training.objectives.cross_entropy import Objective

Floats = NDArray[np.float64]

_ORDER = 4
_DEV_PAIRS = 300  # The estimator reads them all at every check.
_BEST_RATING = 5  # Above any z-score.


def prefix_bleu(hypothesis: Sequence[int], reference: Sequence[int]) -> list[float]:
    """The BLEU of each prefix, with 1 added to the counts of longer n-grams (Lin and Och 2004)."""
    orders = range(1, _ORDER + 1)
    left = Counter(
        tuple(reference[i : i + n]) for n in orders for i in range(len(reference) - n + 1)
    )
    matched, found = dict.fromkeys(orders, 0), []
    for end in range(1, len(hypothesis) + 1):
        for n in orders[:end]:
            if left[gram := tuple(hypothesis[end - n : end])]:
                left[gram] -= 1
                matched[n] += 1
        shares = ((matched[n] + (n > 1)) / (max(end - n + 1, 0) + (n > 1)) for n in orders)
        found.append(math.prod(shares) ** (1 / _ORDER) * math.exp(min(1 - len(reference) / end, 0)))
    return found


def advantages(prefixes: Floats, wholes: Floats) -> Floats:
    """For each sentence, beam and token: the reward that is still to come, less the beams' mean.

    A token's own reward is the difference between its prefix's and the one before. What only whole
    translations earn is compared among all beams, or the ended ones would flatter the others' tails.
    """
    coming = prefixes[..., -1:] - np.pad(prefixes[..., :-1], ((0, 0), (0, 0), (1, 0)))
    coming += wholes[..., None]
    return np.asarray(coming - coming.mean(1, keepdims=True))


class Reward(Objective):
    PRESET: ClassVar[Mapping[str, Any]] = {"rate": 0.05, "batch_tokens": 500, "check_steps": 25}

    @cached_property
    def dev(self) -> Corpus:
        return self._corpus({self.material.langs: self.held.head(_DEV_PAIRS)})

    def loss(self, network: Network, batch: Batch) -> Tensor:
        count, share = self.options.samples, self.options.reward_share
        beams = self._beams(network, batch.src, count)
        gains = advantages(*self._rewards(batch, beams)).reshape(beams.shape)
        real, (states, bias) = beams != network.pad, network.encode(batch.src)
        source = states.repeat_interleave(count, 0), bias.repeat_interleave(count, 0)
        logits = network.logits(network.decode(beams, source)[real])
        surprise = functional.cross_entropy(logits, beams[real], reduction="none")
        weights = torch.from_numpy(gains).to(surprise.device, torch.float32)[real]
        reinforced = (surprise * weights).mean() / weights.square().mean().sqrt().clamp(min=1e-3)
        taught = network.decode(batch.tgt, (states, bias))
        likelihood = self.predicted(network, taught, batch.tgt, batch.tgt != network.pad)
        return share * reinforced + (1 - share) * likelihood

    def dev_loss(self, network: Network, device: torch.device) -> float:
        """What the best translations' reward falls short of 1 by."""
        batches = self.dev.batches(iter(self.dev.epoch(2_000, (0, 0))), device)
        found = (self._rewards(batch, self._beams(network, batch.src, 1)) for batch in batches)
        return 1 - float(np.concatenate([bleu[..., -1] + rest for bleu, rest in found]).mean())

    @torch.no_grad()
    def _beams(self, network: Network, src: Tensor, count: int) -> Tensor:
        found = network.as_marian(self.pieces.ids[END]).generate(
            src,
            attention_mask=src != network.pad,
            num_beams=self.options.samples,
            num_return_sequences=count,
            max_length=min(self._stretch * src.shape[1] + 10, POSITIONS),
            suppress_tokens=[network.pad],
        )[:, 1:]
        ended = (found == self.pieces.ids[END]).long()
        return found.masked_fill(ended.cumsum(1) > ended, network.pad)

    @cached_property
    def _stretch(self) -> int:
        """How many times its source's length a translation may have."""
        return math.ceil(1.5 * self.dev.tgt.lengths.sum() / self.dev.src.lengths.sum())

    def _rewards(self, batch: Batch, beams: Tensor) -> tuple[Floats, Floats]:
        """BLEU's part for each prefix, and the estimator's for each whole translation."""
        pieces, count, alpha = self.pieces, len(beams) // len(batch.src), self.options.bleu_share
        src, tgt, own = (
            [[n for n in row if n != pieces.pad] for row in ids.tolist()] for ids in (*batch, beams)
        )
        bleu = np.zeros(beams.shape)
        for row, ids in enumerate(own):
            found = prefix_bleu(ids[:-1], tgt[row // count][:-1]) or [0]
            bleu[row] = np.pad(found, (0, beams.shape[1] - len(found)), "edge")
        estimated = self._estimated(np.repeat(pieces.decode(src), count), pieces.decode(own))
        shape = len(src), count
        return alpha * bleu.reshape(*shape, -1), (1 - alpha) * estimated.reshape(shape)

    def _estimated(self, src: Any, tgt: list[str]) -> Floats:
        """1 / (1 + HTER), where the HTER is what `qe` falls short of 1 by."""
        if not self.material.judge or self.options.bleu_share == 1:
            return np.zeros(len(tgt))
        qe = self.material.judge.estimate(pl.DataFrame({"src": src, "tgt": tgt}))
        if (qe > _BEST_RATING).any():
            raise InputError(
                "The reward needs an estimator whose ratings are z-scores or 1 - HTER."
            )
        return (1 / (1 + (1 - qe).clip(0))).fill_null(0).to_numpy()
