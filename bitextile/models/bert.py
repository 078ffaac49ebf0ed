"""The forward pass of BERT and RoBERTa encoders, on sentences packed end to end without padding."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from bitextile.models.hub import FIRST_POSITION
from bitextile.models.linear import NumericPath


class _Weights:
    """A checkpoint's tensors, memory-mapped, under the names that current transformers uses."""

    def __init__(self, folder: Path, path: NumericPath, epsilon: float) -> None:
        self.path, self.epsilon = path, epsilon
        self.tensors = {
            name.removeprefix("bert.")
            .removeprefix("roberta.")
            .replace(".gamma", ".weight")
            .replace(".beta", ".bias"): tensor
            for name, tensor in load_file(folder / "model.safetensors").items()
        }

    def affine(self, *names: str) -> tuple[Tensor, Tensor]:
        """The weights and biases of the named layers, stacked as one layer's."""
        weights, biases = (
            [self.tensors[f"{n}.{part}"] for n in names] for part in ("weight", "bias")
        )
        # A copy of every layer would add a second to each command.
        return torch.cat(weights) if names[1:] else weights[0], torch.cat(biases)


class _Norm:
    def __init__(self, weights: _Weights, name: str) -> None:
        self.weight, self.bias = map(weights.path.place, weights.affine(f"{name}.LayerNorm"))
        self.epsilon = weights.epsilon

    def __call__(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[1:], self.weight, self.bias, self.epsilon)


class _Layer:
    def __init__(self, weights: _Weights, index: int, heads: int) -> None:
        name, linear = f"encoder.layer.{index}", weights.path.linear
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.heads = heads
        self.project = linear(*weights.affine(*projections))
        self.merge = linear(*weights.affine(f"{name}.attention.output.dense"))
        self.merge_norm = _Norm(weights, f"{name}.attention.output")
        self.expand = linear(*weights.affine(f"{name}.intermediate.dense"))
        self.contract = linear(*weights.affine(f"{name}.output.dense"), after_gelu=True)
        self.contract_norm = _Norm(weights, f"{name}.output")

    def __call__(self, x: Tensor, lengths: Sequence[int], first_only: bool) -> Tensor:
        attended = self._attend(self.project(x), lengths, first_only)
        if first_only:
            x = x[torch.tensor([0, *lengths[:-1]]).cumsum(0)]
        x = self.merge_norm(self.merge(attended).add_(x))
        return self.contract_norm(self.contract(torch.ops.aten.gelu_(self.expand(x))).add_(x))

    def _attend(self, projected: Tensor, lengths: Sequence[int], first_only: bool) -> Tensor:
        """Attention for each run of equally long sentences, which needs no mask."""
        runs = [(length, len(list(run))) for length, run in groupby(lengths)]
        blocks = projected.split([length * count for length, count in runs])
        attended = []
        for (length, count), block in zip(runs, blocks, strict=True):
            query, key, value = block.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            query = query[:, :, :1] if first_only else query
            heads = functional.scaled_dot_product_attention(query, key, value)
            attended.append(heads.transpose(1, 2).flatten(2).flatten(0, 1))
        return torch.cat(attended)


class Bert:
    """A stack of layers over packed token states, a row per token."""

    def __init__(self, folder: Path, path: NumericPath) -> None:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        first_position = FIRST_POSITION[config["model_type"]]
        weights = _Weights(folder, path, config["layer_norm_eps"])
        self.path = path
        # LaBSE's word table is 1.5 GB. It stays mapped, and only the rows in use are ever read.
        self.words = weights.tensors["embeddings.word_embeddings.weight"]
        self.positions = (
            weights.tensors["embeddings.position_embeddings.weight"][first_position:]
            + weights.tensors["embeddings.token_type_embeddings.weight"][0]
        )
        self.norm = _Norm(weights, "embeddings")
        self.layers = [
            _Layer(weights, index, config["num_attention_heads"])
            for index in range(config["num_hidden_layers"])
        ]

    def embed(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        """The states that enter the first layer."""
        ids = torch.tensor([token for sentence in sentences for token in sentence])
        positions = torch.cat([self.positions[: len(sentence)] for sentence in sentences])
        return self.norm(self.path.place(self.words[ids] + positions))

    def run(
        self, x: Tensor, lengths: Sequence[int], layers: slice, *, first_only: bool = False
    ) -> Tensor:
        """Apply some layers. With `first_only`, the last computes only each first token."""
        for layer in self.layers[layers]:
            x = layer(x, lengths, first_only and layer is self.layers[-1])
        return x
