"""Cross-entropy on each next token. The other objectives are variations of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import polars as pl
import torch
from torch import Tensor
from torch.nn import functional

from bitextile.models.translate.network import Network
from bitextile.models.translate.pieces import Pieces
from bitextile.text.languages import LanguagePair
from bitextile.training.batches import Batch, Corpus
from bitextile.training.material import Material, mixed
from bitextile.training.presets import TrainingOptions


@dataclass
class Objective:
    name: str
    material: Material
    held: pl.DataFrame
    """The dev pairs."""
    pieces: Pieces
    options: TrainingOptions

    NETWORK: ClassVar[type[Network]] = Network
    PRESET: ClassVar[Mapping[str, Any]] = {}
    """The settings of a preset that this objective overrides."""
    PRETRAINS: ClassVar[bool] = False

    @classmethod
    def marks(cls, name: str, material: Material) -> list[str]:
        """The special tokens that the vocabulary must keep whole."""
        return []

    def corpus(self, epoch: int) -> Corpus:
        if len(self.material.pairs) == 1:
            return self._unmixed
        return self._corpus(mixed(self.material.pairs, self.options, epoch))

    @cached_property
    def dev(self) -> Corpus:
        return self._corpus({self.material.langs: self.held})

    def loss(self, network: Any, batch: Batch) -> Tensor:
        states = network.decode(batch.tgt, network.encode(batch.src))
        return self.predicted(network, states, batch.tgt, batch.tgt != network.pad)

    def predicted(self, network: Network, states: Tensor, ids: Tensor, where: Tensor) -> Tensor:
        """The mean cross-entropy of the tokens in `where`, with label smoothing in training."""
        smoothing = self.options.label_smoothing * network.training
        total = functional.cross_entropy(
            network.logits(states[where]), ids[where], label_smoothing=smoothing, reduction="sum"
        )
        return total / where.sum().clamp(min=1)

    @torch.no_grad()
    def dev_loss(self, network: Network, device: torch.device) -> float:
        torch.manual_seed(0)  # What is masked must be the same at every check.
        batches = self.dev.batches(iter(self.dev.epoch(2_000, (0, 0))), device)
        losses = (float(self.loss(network, b) * (b.tgt != network.pad).sum()) for b in batches)
        return sum(losses) / self.dev.tokens

    def encode(self, texts: Sequence[str], side: int) -> list[list[int]]:
        return self.pieces.encode(texts, side)

    @cached_property
    def _unmixed(self) -> Corpus:
        return self._corpus(self.material.pairs)

    def _corpus(self, pairs: Mapping[LanguagePair, pl.DataFrame]) -> Corpus:
        parts = [(rows, self.pieces.opening(langs[1].tag)) for langs, rows in pairs.items()]
        return Corpus(parts, self.encode, self.pieces.pad)
