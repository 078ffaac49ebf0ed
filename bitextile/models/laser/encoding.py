"""Running one LASER checkpoint on text."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch.nn.functional import normalize

from bitextile.errors import InputError
from bitextile.models.encoding import Encoded
from bitextile.models.laser import checkpoint
from bitextile.models.laser.text import END, START, Pieces
from bitextile.progress import Advance, scaled

_BATCH_TOKENS = 4_096


class LaserEncoder:
    """LASER2, or one language's LASER3, in float32."""

    depth = 0

    def __init__(self, files: Sequence[Path], device: str) -> None:
        weights, model, *vocabulary = files
        network, numbers = checkpoint.read(weights, *vocabulary)
        self.network, self.device = network.to(device).eval(), device
        self.pieces = Pieces(model, numbers)

    @torch.inference_mode()
    def encode(
        self,
        texts: Sequence[str],
        advance: Advance,
        *,
        layer: int | None = None,
        vectors: bool = True,
    ) -> Encoded:
        if layer is not None:
            raise InputError(
                "LASER gives no token states. Name LaBSE or another BERT as the encoder."
            )
        sums = torch.zeros(len(texts), self.network.width, dtype=torch.float64)
        batches = list(self._batches(texts)) if vectors else []
        advance = scaled(advance, len(texts), sum(ids.numel() for _, ids in batches))
        for rows, ids in batches:
            pooled = normalize(self.network(ids.to(self.device)).cpu().double())
            sums.index_add_(0, rows, pooled * ids.shape[1])
            advance(ids.numel())
        return Encoded(normalize(sums).float().numpy(), [])

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """Yield row numbers and token ids, in batches of one length. Long texts become windows."""
        start = [START] if self.network.starts else []
        by_length = defaultdict(list)
        for row, ids in enumerate(map(self.pieces, texts)):
            count = max(math.ceil(len(ids) / self.network.window), 1)
            for part in range(count):
                window = ids[len(ids) * part // count : len(ids) * (part + 1) // count]
                by_length[len(window)].append([row, *start, *window, END])
        for group in by_length.values():
            for batch in torch.tensor(group).split(max(_BATCH_TOKENS // len(group[0]), 1)):
                yield batch[:, 0], batch[:, 1:]
