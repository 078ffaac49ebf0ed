"""Training a translator with early stopping, checkpoint averaging and resumption."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from bitextile.formats.atomic import atomically
from bitextile.models.translate.network import Network
from bitextile.training.batches import Batch, Corpus
from bitextile.training.loop import descend
from bitextile.training.muon import Muon
from bitextile.training.objectives.cross_entropy import Objective
from bitextile.training.presets import Preset

Weights = dict[str, Tensor]

# For a width of 128. Wider networks take smaller steps.
_MATRIX_RATE, _OTHER_RATE = 0.03, 0.01
_WARM_UP = 0.4  # A share of `check_steps`. The rate decays after four times the warm-up.
_LEAST_STEPS = 25  # Between evaluations, and in an epoch if _LEAST_TOKENS allows.
_LEAST_TOKENS = 250
_GAIN = 0.003  # The dev loss must fall by this share for each check.


@dataclass
class State:
    """With the network and the optimisers, all that a resumed run needs."""

    step: int = 0
    place: tuple[int, int] = (0, 0)
    """The epoch, and how many of its batches are done."""
    losses: list[float] = field(default_factory=list)
    """The dev loss at each evaluation, measured with the average of the `recent` weights."""
    recent: list[Weights] = field(default_factory=list)
    best: Weights = field(default_factory=dict)

    def has_converged(self, patience: int) -> bool:
        earlier, latest = self.losses[:-patience], self.losses[-patience:]
        return bool(earlier) and min(latest) > min(earlier) * (1 - _GAIN * patience)


def fit(
    network: Network,
    objective: Objective,
    first: Corpus,
    preset: Preset,
    checkpoint: Path,
    report: Callable[[float, State], None],
) -> State:
    """Train, and leave the best averaged weights in `network`. `first` is epoch 0's corpus."""
    options = objective.options
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train().drop.rate = preset.dropout
    optimisers, state = _optimisers(network, preset.rate), State()
    if checkpoint.exists():
        stored = torch.load(checkpoint, device, weights_only=True)
        state = State(**stored["state"])
        network.load_state_dict(state.recent[-1])
        for optimiser, saved in zip(optimisers, stored["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
    tokens = min(preset.batch_tokens, max(first.tokens // _LEAST_STEPS, _LEAST_TOKENS))
    epoch_steps, warm_up = first.steps(tokens), _WARM_UP * preset.check_steps

    def batches() -> Iterator[Batch]:
        for number in range(state.place[0], options.epochs):
            corpus, done = objective.corpus(number) if number else first, state.place[1]
            rows = corpus.epoch(tokens, (options.seed, number))
            for place, batch in enumerate(corpus.batches(iter(rows[done:]), device), done + 1):
                state.place = number + place // len(rows), place % len(rows)
                yield batch

    def loss(batch: Batch) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16, enabled=device.type == "cuda"):
            return objective.loss(network, batch)

    def rate(step: int) -> float:
        return min((step + 1) / warm_up, 1, math.sqrt(4 * warm_up / (step + 1)))

    max_steps, averaged = options.steps or math.inf, copy.deepcopy(network).eval()
    steps = descend(optimisers, batches(), loss, rate, state.step)
    while state.place[0] < options.epochs and state.step < max_steps:
        if state.has_converged(options.patience):
            break
        network.drop.draw.seed(f"{options.seed} {state.step}")
        torch.manual_seed(options.seed + state.step)
        interval = min(max(epoch_steps, _LEAST_STEPS), preset.check_steps, max_steps - state.step)
        for state.step in islice(steps, int(interval)):
            report(state.step / epoch_steps, state)
        state.recent = [*state.recent, copy.deepcopy(network.state_dict())][-options.average :]
        mean = {
            name: torch.stack([w[name] for w in state.recent]).mean(0) for name in state.recent[0]
        }
        averaged.load_state_dict(mean)
        state.losses.append(objective.dev_loss(averaged, device))
        if state.losses[-1] == min(state.losses):
            state.best = mean
        with atomically(checkpoint) as draft:
            torch.save(
                {"state": vars(state), "optimisers": [o.state_dict() for o in optimisers]}, draft
            )
    network.load_state_dict(state.best)
    network.cpu().eval()
    return state


def _optimisers(network: Network, rate: float) -> list[torch.optim.Optimizer]:
    scale = rate * 128 / network.shape.d_model
    matrices = [
        module.weight for module in network.modules() if isinstance(module, torch.nn.Linear)
    ]
    rest = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    return [
        Muon(matrices, _MATRIX_RATE * scale),
        torch.optim.AdamW(rest, _OTHER_RATE * scale, (0.9, 0.98), fused=True),
    ]
