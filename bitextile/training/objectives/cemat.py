"""CeMAT (Li et al. 2022): the encoder and a bidirectional decoder both predict masked words."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from bitextile.tasks.noise.words import MASK
from bitextile.tasks.views import switching
from bitextile.tasks.views.view import View
from bitextile.training.batches import Batch
from bitextile.training.objectives.denoising import Denoising

_DECODER = 0.7  # The weight of the decoder's loss. The encoder's has the rest.


class CeMAT(Denoising):
    """Its batches store a masked token as `~id`, so that negative ids mark the mask."""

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
        mark, encoded = self.pieces.ids[MASK], []
        for text, ids in zip(moved, self.pieces.encode(moved, side), strict=True):
            masked, tokens = False, []
            for token in ids[text.startswith(MASK) :]:
                if token == mark:
                    masked = not masked
                else:
                    tokens.append(~token if masked else token)
            encoded.append(tokens)
        return encoded

    def loss(self, network: Any, batch: Batch) -> Tensor:
        src, tgt = (ids.where(ids >= 0, ~ids) for ids in batch)
        source = network.encode(src, batch.src < 0)
        states = network.fill(tgt, batch.tgt < 0, source)
        decoder = self.predicted(network, states, tgt, batch.tgt < 0)
        encoder = self.predicted(network, source[0], src, batch.src < 0)
        return _DECODER * decoder + (1 - _DECODER) * encoder
