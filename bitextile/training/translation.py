"""Training a translator until its dev loss stops falling, in a way that can be resumed."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from bitextile.formats.atomic import atomically
from bitextile.models.translate.network import Network
from bitextile.training.batches import Batch, Corpus
from bitextile.training.loop import descend
from bitextile.training.muon import Muon
from bitextile.training.presets import Preset, TrainingOptions

Weights = dict[str, Tensor]

# For a width of 128. Wider networks take smaller steps.
_MATRIX_RATE, _OTHER_RATE = 0.03, 0.01
_WARM_UP = 0.4  # Of a preset's steps between checks. The rate falls after four times as long.
_LEAST_STEPS = 25  # In an epoch, if batches can be that small, and between checks.
_LEAST_TOKENS = 250
_GAIN = 0.003  # The dev loss must fall by this share for each check.


@dataclass
class State:
    """With the network and the optimisers, all that a resumed run needs."""

    step: int = 0
    losses: list[float] = field(default_factory=list)
    """The dev loss at each check, of the mean of the `recent` weights."""
    recent: list[Weights] = field(default_factory=list)
    best: Weights = field(default_factory=dict)

    def has_converged(self, patience: int) -> bool:
        earlier = self.losses[:-patience]
        return bool(earlier) and min(self.losses[-patience:]) > min(earlier) * (
            1 - _GAIN * patience
        )


def cross_entropy(network: Network, batch: Batch, smoothing: float = 0) -> Tensor:
    """The mean over a batch's target tokens."""
    real = batch.tgt != network.pad
    with torch.autocast("cuda", torch.bfloat16, enabled=batch.src.is_cuda):
        logits = network.logits(network.decode(batch.tgt, network.encode(batch.src))[real])
        return functional.cross_entropy(logits, batch.tgt[real], label_smoothing=smoothing)


def fit(
    network: Network,
    train: Corpus,
    dev: Corpus,
    preset: Preset,
    options: TrainingOptions,
    checkpoint: Path,
    report: Callable[[float, State], None],
) -> State:
    """Leave the best averaged weights in the network. `report` is told the epochs done."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train().drop.rate = preset.dropout
    optimisers, state = _optimisers(network), State()
    if checkpoint.exists():
        stored = torch.load(checkpoint, device, weights_only=True)
        state = State(**stored["state"])
        network.load_state_dict(state.recent[-1])
        for optimiser, own in zip(optimisers, stored["optimisers"], strict=True):
            optimiser.load_state_dict(own)
    tokens = min(preset.batch_tokens, max(train.tokens // _LEAST_STEPS, _LEAST_TOKENS))
    epoch = len(train.epoch(tokens, (options.seed, 0)))
    between, last = min(max(epoch, _LEAST_STEPS), preset.check_steps), options.epochs * epoch
    warm, (done, skipped) = _WARM_UP * preset.check_steps, divmod(state.step, epoch)
    rows = (
        own for n in range(done, options.epochs) for own in train.epoch(tokens, (options.seed, n))
    )
    steps = descend(
        optimisers,
        train.batches(islice(rows, skipped, None), device),
        lambda batch: cross_entropy(network, batch, options.label_smoothing),
        lambda step: min((step + 1) / warm, 1, math.sqrt(4 * warm / (step + 1))),
        state.step,
    )
    averaged = copy.deepcopy(network).eval()
    while state.step < last and not state.has_converged(options.patience):
        network.drop.draw.seed(f"{options.seed} {state.step}")
        torch.manual_seed(options.seed + state.step)
        for step in islice(steps, between):
            report(step / epoch, state)
        state.step = min(state.step + between, last)
        state.recent = [*state.recent, copy.deepcopy(network.state_dict())][-options.average :]
        mean = {
            name: torch.stack([w[name] for w in state.recent]).mean(0) for name in state.recent[0]
        }
        averaged.load_state_dict(mean)
        state.losses.append(dev_loss(averaged, dev, device))
        if state.losses[-1] == min(state.losses):
            state.best = mean
        with atomically(checkpoint) as draft:
            torch.save(
                {"state": vars(state), "optimisers": [o.state_dict() for o in optimisers]}, draft
            )
    network.load_state_dict(state.best)
    network.cpu().eval()
    return state


@torch.no_grad()
def dev_loss(network: Network, dev: Corpus, device: torch.device) -> float:
    batches = dev.batches(iter(dev.epoch(2_000, (0, 0))), device)
    return (
        sum(float(cross_entropy(network, b) * (b.tgt != network.pad).sum()) for b in batches)
        / dev.tokens
    )


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    scale = 128 / network.shape.d_model
    matrices = [
        module.weight for module in network.modules() if isinstance(module, torch.nn.Linear)
    ]
    rest = [own for own in network.parameters() if all(own is not matrix for matrix in matrices)]
    return [
        Muon(matrices, _MATRIX_RATE * scale),
        torch.optim.AdamW(rest, _OTHER_RATE * scale, (0.9, 0.98), fused=True),
    ]
