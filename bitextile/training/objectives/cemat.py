"""CeMAT (Li et al. 2022): the encoder and a decoder that sees both ways each restore masked words."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from bitextile.tasks.noise.words import MASK
from bitextile.tasks.views import switching
from bitextile.tasks.views.view import View
from bitextile.training.batches import Batch
from bitextile.training.objectives.denoising import Denoising

_DECODER = 0.7


class CeMAT(Denoising):
    """In its batches a masked token's id is complemented, and so negative."""

    @property
    def view(self) -> View:
        return View(
            lambda *given: switching.cemat_texts(*given).enclosed(),
            lambda *given: switching.cemat_pairs(*given).enclosed(),
            needs_lexicon=True,
        )

    def encode(self, texts: Sequence[str], side: int) -> list[list[int]]:
        # A word's first piece holds the space before it, so that goes inside the marks.
        moved = [f" {text}".replace(f" {MASK}", f"{MASK} ") for text in texts]
        mark, found = self.pieces.ids[MASK], []
        for text, ids in zip(moved, self.pieces.encode(moved, side), strict=True):
            masked, own = False, []
            for token in ids[text.startswith(MASK) :]:
                if token == mark:
                    masked = not masked
                else:
                    own.append(~token if masked else token)
            found.append(own)
        return found

    def loss(self, network: Any, batch: Batch) -> Tensor:
        src, tgt = (ids.where(ids >= 0, ~ids) for ids in batch)
        source = network.encode(src, batch.src < 0)
        states = network.fill(tgt, batch.tgt < 0, source)
        decoder = self.predicted(network, states, tgt, batch.tgt < 0)
        encoder = self.predicted(network, source[0], src, batch.src < 0)
        return _DECODER * decoder + (1 - _DECODER) * encoder
