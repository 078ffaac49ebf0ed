"""From token states to a sentence vector."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from bitextile.models.sentence_transformer import BY_FIRST_TOKEN, modules_in, pooling_modes


class Head:
    """A checkpoint's pooling and tanh layer. `sentence_transformer.claims` takes any other head."""

    def __init__(self, folder: Path) -> None:
        modules = dict(modules_in(folder))
        pooling = modules.get("Pooling")
        self.first_token = pooling is not None and pooling_modes(pooling) in BY_FIRST_TOKEN
        self.dense: tuple[Tensor, Tensor] | None = None
        if "Dense" in modules:
            tensors = load_file(modules["Dense"] / "model.safetensors")
            self.dense = tensors["linear.weight"].double().T, tensors["linear.bias"].double()

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        # In float64, the size of the batch cannot reach the bits that are kept.
        pooled = states.cpu().double()
        if not self.first_token:
            pooled = torch.stack([tokens.mean(0) for tokens in pooled.split(lengths)])
        if self.dense:
            pooled = torch.tanh(pooled @ self.dense[0] + self.dense[1])
        return torch.nn.functional.normalize(pooled)
