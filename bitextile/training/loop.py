"""The training loop that every objective shares."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import torch
from pydantic import Field

from bitextile.options import Options
from bitextile.progress import progress

Example = TypeVar("Example")
Batch = TypeVar("Batch")

_WARM_UP = 0.1
_SORTED_BATCHES = 16


class LoopOptions(Options):
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    seed: int = 0


def descend(
    optimisers: Sequence[torch.optim.Optimizer],
    batches: Iterable[Batch],
    loss: Callable[[Batch], torch.Tensor],
    rate: Callable[[int], float],
    start: int = 0,
) -> Iterator[int]:
    """Take one gradient step for each batch, and yield the number of steps so far.

    `rate(step)` is the schedule, as a multiple of each optimiser's initial learning rate.
    """
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    parameters = [parameter for group in groups for parameter in group["params"]]
    for step, batch in enumerate(batches, start):
        loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        for group in groups:
            group["lr"] = group.setdefault("initial_lr", group["lr"]) * rate(step)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        yield step + 1


def train(
    model: torch.nn.Module,
    examples: Sequence[Example],
    length: Callable[[Example], int],
    loss: Callable[[list[Example]], torch.Tensor],
    options: LoopOptions,
    label: str,
) -> None:
    """Fine-tune with AdamW, with a linear warm-up and a linear decay of the learning rate."""
    rng = random.Random(options.seed)
    batches = [
        b for _ in range(options.epochs) for b in _epoch(examples, length, options.batch_size, rng)
    ]
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, options.learning_rate, fused=True)
    steps = len(batches)

    def rate(step: int) -> float:
        return min((step + 1) / (_WARM_UP * steps + 1), (steps - step) / steps / (1 - _WARM_UP))

    model.train()
    with progress(label, steps) as advance:
        for _step in descend([optimiser], batches, loss, rate):
            advance(1)
    model.eval()


def _epoch(
    examples: Sequence[Example], length: Callable[[Example], int], size: int, rng: random.Random
) -> list[list[Example]]:
    """Shuffled batches of similar lengths, to keep padding small."""
    shuffled, pool = rng.sample(examples, len(examples)), size * _SORTED_BATCHES
    ordered = [
        e for n in range(0, len(shuffled), pool) for e in sorted(shuffled[n : n + pool], key=length)
    ]
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return rng.sample(batches, len(batches))
