"""Bilingual Expert (Fan et al. 2019): quality estimation from a token predictor's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from bitextile.models.hub import EXPERT
from bitextile.models.translate.network import POSITIONS, Layer, Network
from bitextile.models.translate.pieces import Pieces

_RATER = "rater.safetensors"
_BATCH, _AT_ONCE = 32, 1_024
_MISMATCH = 4
_SUMMARY, _HIDDEN = 16, 32


class Predictor(Network):
    """Predicts each target token from the source, the tokens before it and those after it."""

    KIND = EXPERT

    def extend(self) -> None:
        self.backward = nn.ModuleList(
            Layer(self.shape, self.drop, decodes=True) for _ in self.decoder
        )
        self.merge = nn.Linear(2 * self.shape.d_model, self.shape.d_model)
        self.merged_norm = nn.LayerNorm(self.shape.d_model)

    def around(self, src: Tensor, tgt: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's merged state, and the forward and backward states that it merges."""
        source, positions = self.encode(src), torch.arange(tgt.shape[1], device=tgt.device)
        lengths = (tgt != self.pad).sum(1, keepdim=True)
        mirror = (lengths - 1 - positions).where(positions < lengths, positions)
        after = self.decode(tgt.gather(1, mirror), source, self.backward)
        directional = torch.cat(
            [self.decode(tgt, source), after.take_along_dim(mirror[..., None], 1)], 2
        )
        return self.merged_norm(self.merge(directional)), directional

    def features(self, src: Tensor, tgt: Tensor) -> Tensor:
        """For each token: its two states, its neighbours' embeddings and four mismatch features."""
        states, directional = self.around(src, tgt)
        log_probs = self.logits(states).log_softmax(2)
        actual, best = (
            log_probs.gather(2, tgt.clamp(max=self.pad - 1)[..., None]),
            log_probs.amax(2, True),
        )
        padded = self.shared(nn.functional.pad(tgt, (1, 1), value=self.pad))
        mismatch = [actual, best, actual - best, actual < best]
        return torch.cat([directional, padded[:, :-2], padded[:, 2:], *mismatch], 2)


class Rater(nn.Module):
    """A BiLSTM over token features. Ratings are scarce, so wide features are projected down first."""

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(4 * width + _MISMATCH))
        self.register_buffer("spread", torch.ones(4 * width + _MISMATCH))
        self.summary = nn.Sequential(
            nn.Dropout(0.5), nn.Linear(4 * width, _SUMMARY), nn.Dropout(0.5)
        )
        self.lstm = nn.LSTM(_SUMMARY + _MISMATCH, _HIDDEN, bidirectional=True)
        self.rating = nn.Linear(2 * _HIDDEN, 1)

    def start_from(self, features: Sequence[Tensor], ratings: Tensor) -> None:
        spread, self.centre = torch.std_mean(torch.cat(list(features[:_AT_ONCE])), 0)
        self.spread = spread + 1e-3
        self.rating.bias.data[0] = ratings.mean()

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        packed = pack_sequence(list(features), enforce_sorted=False)
        wide, mismatch = ((packed.data - self.centre) / self.spread).tensor_split([-_MISMATCH], 1)
        projected = packed._replace(data=torch.cat([self.summary(wide) / 4, mismatch], 1))
        states, lengths = pad_packed_sequence(self.lstm(projected)[0])
        return self.rating(states.sum(0) / lengths[:, None])[:, 0]


@dataclass(frozen=True)
class Expert:
    predictor: Predictor
    pieces: Pieces
    rater: Rater

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Where only the predictor has been trained, the rater is new."""
        predictor = Predictor.load(folder)
        rater = Rater(predictor.shape.d_model)
        if (folder / _RATER).exists():
            rater.load_state_dict(load_file(folder / _RATER))
        return cls(predictor, Pieces.load(folder), rater.eval())

    def save_rater(self, folder: Path) -> None:
        save_file(self.rater.state_dict(), folder / _RATER)

    @torch.no_grad()
    def features(self, pairs: Sequence[tuple[str, str]]) -> list[Tensor]:
        sides = [self.pieces.encode([pair[side] for pair in pairs], side) for side in (0, 1)]
        order, by_row = sorted(range(len(pairs)), key=lambda row: len(sides[1][row])), {}
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            src, tgt = (self.predictor.padded([ids[n][:POSITIONS] for n in rows]) for ids in sides)
            for row, padded in zip(rows, self.predictor.features(src, tgt), strict=True):
                by_row[row] = padded[: len(sides[1][row])]
        return [by_row[row] for row in range(len(pairs))]

    @torch.no_grad()
    def estimate(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        parts = (pairs[start : start + _AT_ONCE] for start in range(0, len(pairs), _AT_ONCE))
        return torch.cat([self.rater(self.features(part)) for part in parts]).numpy()
