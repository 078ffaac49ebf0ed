"""Mask-Predict (Ghazvininejad et al. 2019): predict all tokens at once, then redo the least likely."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributions import Normal
from torch.nn import functional

from bitextile.errors import InputError
from bitextile.models.hub import MASK_PREDICT
from bitextile.models.translate.batching import batches, printable
from bitextile.models.translate.decoding import LONGEST, Decoding, Hypothesis
from bitextile.models.translate.network import POSITIONS, Network, Source
from bitextile.models.translate.pieces import END, Pieces
from bitextile.models.translate.tokenizing import tokenizing
from bitextile.progress import Advance, unseen
from bitextile.text.languages import LanguagePair

# Candidates are lengthened, since their ranking favours short ones and repeats are dropped.
_LONGER = 1.06
_SURE = -0.3  # A token with a higher log probability may repeat, as the 0 of 2000 does.


def lowest(scores: Tensor, counts: Tensor, lengths: Tensor) -> Tensor:
    """A mask of each row's `counts` lowest scores, among its first `lengths` positions."""
    inside = torch.arange(scores.shape[1], device=scores.device) < lengths[:, None]
    ranks = scores.masked_fill(~inside, torch.inf).argsort(1).argsort(1)
    return inside & (ranks < counts[:, None])


def stutters(tgt: Tensor, scores: Tensor) -> Tensor:
    """Mark the less likely of two equal neighbours, a usual error of parallel decoding."""
    same, left = tgt[:, 1:] == tgt[:, :-1], scores[:, :-1] < scores[:, 1:]
    marked = functional.pad(same & left, (0, 1)) | functional.pad(same & ~left, (1, 0))
    return marked & (scores < _SURE)


class MaskPredictor(Network):
    KIND = MASK_PREDICT

    def extend(self) -> None:
        width = self.shape.d_model
        self.length_head = nn.Parameter(torch.zeros(width, 2))
        self.remaining = nn.Parameter(torch.zeros(POSITIONS, width))
        self.opposite = nn.Parameter(torch.zeros(width))

    def length(self, source: Source) -> Normal:
        """The distribution of each translation's log length, from the state of the source's </s>."""
        states, lengths = source[0], _lengths(source)
        head = states[torch.arange(len(states)), lengths - 1] @ self.length_head / states.shape[2]
        return Normal(lengths.log() + head[:, 0], (head[:, 1] - 1.5).exp() + 0.01, False)

    def hints(self, tgt: Tensor, source: Source) -> Tensor:
        """Tell each position its distance to the end, and the source state at the same offset."""
        positions = torch.arange(tgt.shape[1], device=tgt.device)
        lengths = (tgt != self.pad).sum(1, keepdim=True)
        across = ((positions + 0.5) / lengths * _lengths(source)[:, None]).long()
        states = source[0].take_along_dim(across.clamp(max=source[0].shape[1] - 1)[..., None], 1)
        return self.remaining[(lengths - 1 - positions).clamp(min=0)] + self.opposite * states

    def predict(
        self, src: Tensor, end: int, iterations: int, candidates: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Decode `candidates` lengths of each source: their tokens, log probabilities and lengths."""
        source = self.encode(src)
        first = (_LONGER * self.length(source).mean.exp() - candidates / 2).ceil().long()
        first = first.clamp(1, POSITIONS - candidates)
        lengths = (first[:, None] + torch.arange(candidates, device=src.device)).flatten()
        states, bias = (tensor.repeat_interleave(candidates, 0) for tensor in source)
        positions = torch.arange(int(lengths.max()) + 1, device=src.device)
        tgt = torch.where(positions <= lengths[:, None], end, self.pad)
        masked = positions < lengths[:, None]
        scores = torch.zeros(tgt.shape, device=src.device)
        for step in range(iterations):
            if step:
                ranked = scores.masked_fill(stutters(tgt, scores), -torch.inf)
                masked = lowest(ranked, lengths * (iterations - step) // iterations, lengths)
            logits = self.logits(self.fill(tgt, masked, (states, bias))[masked])
            logits[:, end] = -torch.inf
            scores[masked], tgt[masked] = logits.float().log_softmax(1).max(1)
        return tgt, scores, lengths


def _lengths(source: Source) -> Tensor:
    return (source[1] == 0).flatten(1).sum(1)


class Filler:
    """The translator of a model that was trained by `--objective mask-predict`."""

    def __init__(self, folder: Path, langs: LanguagePair | None) -> None:
        self.tokens, self.pieces = tokenizing(str(folder), folder, langs), Pieces.load(folder)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = MaskPredictor.load(folder).to(self.device)

    def fits(self, texts: Sequence[str]) -> list[bool]:
        return [len(tokens) <= LONGEST for tokens in self.tokens.split(texts)]

    @torch.inference_mode()
    def translate(
        self, texts: Sequence[str], decoding: Decoding, advance: Advance = unseen
    ) -> list[list[Hypothesis]]:
        if decoding.sample:
            raise InputError("A Mask-Predict model cannot sample. Decode it without `sample`.")
        sources, count = self.tokens.split(texts), max(decoding.lengths, decoding.n_best)
        beams: list[list[Hypothesis]] = [[Hypothesis("")] for _ in texts]
        for rows in batches(texts, sources, advance):
            src = self.network.padded([self.pieces.numbered(sources[row]) for row in rows])
            end = self.pieces.ids[END]
            tgt, scores, lengths = self.network.predict(src, end, decoding.iterations, count)
            inside = torch.arange(tgt.shape[1]).to(src) < lengths[:, None]
            flat = tgt, scores, lengths, inside & ~stutters(tgt, scores)
            tgt, scores, lengths, kept = (tensor.unflatten(0, (-1, count)) for tensor in flat)
            means, order = (scores.sum(2) / lengths).topk(decoding.n_best)
            for n, row in enumerate(rows):
                beams[row] = [
                    self._hypothesis(
                        tgt[n, k, kept[n, k]], scores[n, k, kept[n, k]], mean, decoding
                    )
                    for k, mean in zip(order[n].tolist(), means[n].tolist(), strict=True)
                ]
            advance(len(rows))
        return beams

    def _hypothesis(
        self, ids: Tensor, scores: Tensor, mean: float, decoding: Decoding
    ) -> Hypothesis:
        tokens = [self.pieces.names[n] for n in ids.tolist()]
        token_scores = [*scores.tolist(), 0.0] if decoding.token_scores else ()
        return Hypothesis(printable(self.tokens.join(tokens)), mean, tokens, token_scores)
