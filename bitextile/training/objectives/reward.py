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
    unmatched = Counter(
        tuple(reference[i : i + n]) for n in orders for i in range(len(reference) - n + 1)
    )
    matched, scores = dict.fromkeys(orders, 0), []
    for end in range(1, len(hypothesis) + 1):
        for n in orders[:end]:
            if unmatched[gram := tuple(hypothesis[end - n : end])]:
                unmatched[gram] -= 1
                matched[n] += 1
        precisions = ((matched[n] + (n > 1)) / (max(end - n + 1, 0) + (n > 1)) for n in orders)
        scores.append(
            math.prod(precisions) ** (1 / _ORDER) * math.exp(min(1 - len(reference) / end, 0))
        )
    return scores


def advantages(prefixes: Floats, wholes: Floats) -> Floats:
    """Each token's return less the mean over beams, indexed by sentence, beam and token.

    A token's reward is the gain in its prefix's score. `wholes` are rewards for whole translations.
    The mean includes beams that have ended, or it would favour the tails of the longer ones.
    """
    returns = prefixes[..., -1:] - np.pad(prefixes[..., :-1], ((0, 0), (0, 0), (1, 0)))
    returns += wholes[..., None]
    return np.asarray(returns - returns.mean(1, keepdims=True))


class Reward(Objective):
    PRESET: ClassVar[Mapping[str, Any]] = {"rate": 0.05, "batch_tokens": 500, "check_steps": 25}

    @cached_property
    def dev(self) -> Corpus:
        return self._corpus({self.material.langs: self.held.head(_DEV_PAIRS)})

    def loss(self, network: Network, batch: Batch) -> Tensor:
        count, share = self.options.samples, self.options.reward_share
        beams = self._beams(network, batch.src, count)
        gains = advantages(*self._rewards(batch, beams)).reshape(beams.shape)
        unpadded, (states, bias) = beams != network.pad, network.encode(batch.src)
        source = states.repeat_interleave(count, 0), bias.repeat_interleave(count, 0)
        logits = network.logits(network.decode(beams, source)[unpadded])
        nll = functional.cross_entropy(logits, beams[unpadded], reduction="none")
        weights = torch.from_numpy(gains).to(nll.device, torch.float32)[unpadded]
        reinforced = (nll * weights).mean() / weights.square().mean().sqrt().clamp(min=1e-3)
        forced = network.decode(batch.tgt, (states, bias))
        likelihood = self.predicted(network, forced, batch.tgt, batch.tgt != network.pad)
        return share * reinforced + (1 - share) * likelihood

    def dev_loss(self, network: Network, device: torch.device) -> float:
        """1 less the mean reward of the best translations."""
        batches = self.dev.batches(iter(self.dev.epoch(2_000, (0, 0))), device)
        rewards = (self._rewards(batch, self._beams(network, batch.src, 1)) for batch in batches)
        return 1 - float(np.concatenate([bleu[..., -1] + rest for bleu, rest in rewards]).mean())

    @torch.no_grad()
    def _beams(self, network: Network, src: Tensor, count: int) -> Tensor:
        beams = network.as_marian(self.pieces.ids[END]).generate(
            src,
            attention_mask=src != network.pad,
            num_beams=self.options.samples,
            num_return_sequences=count,
            max_length=min(self._length_ratio * src.shape[1] + 10, POSITIONS),
            suppress_tokens=[network.pad],
        )[:, 1:]
        ended = (beams == self.pieces.ids[END]).long()
        return beams.masked_fill(ended.cumsum(1) > ended, network.pad)

    @cached_property
    def _length_ratio(self) -> int:
        """The longest translation that is generated, as a multiple of its source's length."""
        return math.ceil(1.5 * self.dev.tgt.lengths.sum() / self.dev.src.lengths.sum())

    def _rewards(self, batch: Batch, beams: Tensor) -> tuple[Floats, Floats]:
        """BLEU's part for each prefix, and the estimator's for each whole translation."""
        pieces, count, alpha = self.pieces, len(beams) // len(batch.src), self.options.bleu_share
        src, tgt, hypotheses = (
            [[n for n in row if n != pieces.pad] for row in ids.tolist()] for ids in (*batch, beams)
        )
        bleu = np.zeros(beams.shape)
        for row, ids in enumerate(hypotheses):
            scores = prefix_bleu(ids[:-1], tgt[row // count][:-1]) or [0]
            bleu[row] = np.pad(scores, (0, beams.shape[1] - len(scores)), "edge")
        estimated = self._estimated(np.repeat(pieces.decode(src), count), pieces.decode(hypotheses))
        shape = len(src), count
        return alpha * bleu.reshape(*shape, -1), (1 - alpha) * estimated.reshape(shape)

    def _estimated(self, src: Any, tgt: list[str]) -> Floats:
        """The estimator's reward, 1 / (1 + HTER), where HTER is 1 - `qe`."""
        if not self.material.judge or self.options.bleu_share == 1:
            return np.zeros(len(tgt))
        qe = self.material.judge.estimate(pl.DataFrame({"src": src, "tgt": tgt}))
        if (qe > _BEST_RATING).any():
            raise InputError(
                "The reward needs an estimator whose ratings are z-scores or 1 - HTER."
            )
        return (1 / (1 + (1 - qe).clip(0))).fill_null(0).to_numpy()
