"""The training loop that every objective shares."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from pydantic import Field

from bitextile.options import Options
from bitextile.progress import progress

Example = TypeVar("Example")

_WARM_UP = 0.1
_SORTED_BATCHES = 16


class LoopOptions(Options):
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    seed: int = 0


def train(
    model: torch.nn.Module,
    examples: Sequence[Example],
    length: Callable[[Example], int],
    loss: Callable[[list[Example]], torch.Tensor],
    options: LoopOptions,
    label: str,
) -> None:
    """Minimise a loss with AdamW, at a rate that rises and then falls to nothing."""
    draw = random.Random(options.seed)
    batches = [
        b for _ in range(options.epochs) for b in _epoch(examples, length, options.batch_size, draw)
    ]
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, options.learning_rate, fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(
            (step + 1) / (_WARM_UP * steps + 1), (steps - step) / steps / (1 - _WARM_UP)
        ),
    )
    model.train()
    with progress(label, steps) as advance:
        for batch in batches:
            loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            advance(1)
    model.eval()


def _epoch(
    examples: Sequence[Example], length: Callable[[Example], int], size: int, draw: random.Random
) -> list[list[Example]]:
    """Shuffled batches of like lengths, so that little is padding."""
    shuffled, pool = draw.sample(examples, len(examples)), size * _SORTED_BATCHES
    ordered = [
        e for n in range(0, len(shuffled), pool) for e in sorted(shuffled[n : n + pool], key=length)
    ]
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return draw.sample(batches, len(batches))
