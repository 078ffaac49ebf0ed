"""Training a quality estimator, with Multi-TransQuest's remedies for partial-input bias.

Left alone, an estimator rewards a fluent translation whatever its source says (Behnke et al. 2022).
"""

import random
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl
import torch
from pydantic import Field
from torch import Tensor

from bitextile.models.transquest import Pair, TransQuest
from bitextile.training.loop import LoopOptions, train

_MISMATCHED_SHARE = 0.25  # Mismatched pairs that `augment` adds for each real pair.
_REVERSAL = 0.1
_FOCUS = 2


class EstimationOptions(LoopOptions):
    encoder: str = "FacebookAI/xlm-roberta-base"
    architecture: Literal["mono", "siamese"] = "mono"
    freeze: int = Field(0, ge=0)
    """How many of the lowest layers are left as they are. The embeddings always are."""
    augment: bool = False
    """Add pairs whose source is another's, with the worst rating."""
    adversarial: bool = False
    """Reverse the gradient of a head that sees only the translation."""
    focal: bool = False
    """Weigh down the examples that a model of translations alone already rates well."""


class Example(NamedTuple):
    pair: Pair
    rating: float
    weight: float = 1.0


def train_estimator(
    checkpoint: Path, rated: pl.DataFrame, mixed: pl.DataFrame, options: EstimationOptions
) -> TransQuest:
    """Train on `src`, `tgt` and `rating`, and on the `mixed` rows of a less biased language pair."""
    examples = _examples(rated)
    if options.focal:
        examples = _with_focal_weights(checkpoint, examples, options)
    if options.augment:
        examples += mismatched(examples, random.Random(options.seed))
    return _fit(checkpoint, examples + _examples(mixed), options, "Training")


def _examples(rated: pl.DataFrame) -> list[Example]:
    return [Example((src, tgt), score) for src, tgt, score in rated["src", "tgt", "rating"].rows()]


def mismatched(examples: list[Example], rng: random.Random) -> list[Example]:
    """Negative examples: sources paired with other rows' translations, at the worst rating."""
    worst = min(example.rating for example in examples)
    chosen = rng.sample(
        examples, min(max(round(_MISMATCHED_SHARE * len(examples)), 2), len(examples))
    )
    others = [*chosen[1:], chosen[0]]
    return [Example((a.pair[0], b.pair[1]), worst) for a, b in zip(chosen, others, strict=True)]


def focal_weights(errors: Tensor) -> Tensor:
    """Weights with a mean of 1, from the errors of a model that sees only translations."""
    weights = torch.tanh(errors.abs() / errors.std().clamp_min(1e-6)) ** _FOCUS + 1e-6
    return weights / weights.mean()


def reversed_gradient(states: Tensor) -> Tensor:
    """A gradient reversal layer: the identity, with its gradient negated and scaled down."""
    return (1 + _REVERSAL) * states.detach() - _REVERSAL * states


def _with_focal_weights(
    checkpoint: Path, examples: list[Example], options: EstimationOptions
) -> list[Example]:
    blind = [Example(("", example.pair[1]), example.rating) for example in examples]
    plain = options.model_copy(update={"architecture": "mono", "adversarial": False})
    model = _fit(checkpoint, blind, plain, "Training on translations alone")
    errors = model.estimate([example.pair for example in blind]) - [e.rating for e in examples]
    weights = focal_weights(torch.tensor(errors)).tolist()
    return [e._replace(weight=weight) for e, weight in zip(examples, weights, strict=True)]


def _fit(
    checkpoint: Path, examples: list[Example], options: EstimationOptions, label: str
) -> TransQuest:
    torch.manual_seed(options.seed)
    model = TransQuest(checkpoint, siamese=options.architecture == "siamese")
    frozen = ("embeddings.", *(f"layer.{index}." for index in range(options.freeze)))
    for name, parameter in model.named_parameters():
        parameter.requires_grad = not any(part in name for part in frozen)
    adversary = torch.nn.Linear(model.network.config.hidden_size, 1, device=model.device)
    model.start_from([example.rating for example in examples])

    def loss(batch: list[Example]) -> Tensor:
        pairs, *columns = zip(*batch, strict=True)
        ratings, weights = torch.tensor(columns, device=model.device)
        total = (weights * (model(pairs) - ratings) ** 2).mean()
        if options.adversarial:
            guesses = adversary(reversed_gradient(model.target_states(pairs)))[:, 0]
            total = total + ((guesses - ratings) ** 2).mean()
        return total

    def length(example: Example) -> int:
        return sum(map(len, example.pair))

    train(torch.nn.ModuleList([model, adversary]), examples, length, loss, options, label)
    return model
