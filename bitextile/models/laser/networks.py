"""LASER's two networks. Each takes equally long sentences, so neither pads or masks.

Attributes have the names of the checkpoints' tensors, and loading is strict: a checkpoint with
a part that is not computed here is refused.
"""

import math
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_FIRST_POSITION = 2  # fairseq counts from just after the padding token's number.
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_fast": partial(functional.gelu, approximate="tanh"),
    "gelu_accurate": partial(functional.gelu, approximate="tanh"),
}


class Laser2(nn.Module):
    """A bidirectional LSTM, and the maximum of each channel over the tokens."""

    starts = False
    window = sys.maxsize

    def __init__(self, params: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        size, inner = tensors["embed_tokens.weight"].shape
        hidden, bidirectional = (
            tensors["lstm.weight_hh_l0"].shape[1],
            params.get("bidirectional", False),
        )
        self.width = hidden * (2 if bidirectional else 1)
        self.embed_tokens = nn.Embedding(size, inner)
        self.lstm = nn.LSTM(
            inner,
            hidden,
            params.get("num_layers", 1),
            batch_first=True,
            bidirectional=bidirectional,
        )
        self.load_state_dict(tensors)

    def forward(self, ids: Tensor) -> Tensor:
        return self.lstm(self.embed_tokens(ids))[0].amax(1)


class _Layer(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        width, inner = config["encoder_embed_dim"], config["encoder_ffn_embed_dim"]
        self.heads = config["encoder_attention_heads"]
        self.norm_first = config.get("encoder_normalize_before", False)
        self.activation = _ACTIVATIONS[config.get("activation_fn", "relu")]
        self.self_attn = nn.ModuleDict(
            {f"{part}_proj": nn.Linear(width, width) for part in ("q", "k", "v", "out")}
        )
        self.fc1, self.fc2 = nn.Linear(width, inner), nn.Linear(inner, width)
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        steps = (self._attend, self.self_attn_layer_norm), (self._feed, self.final_layer_norm)
        for step, norm in steps:
            x = x + step(norm(x)) if self.norm_first else norm(x + step(x))
        return x

    def _attend(self, x: Tensor) -> Tensor:
        query, key, value = (
            self.self_attn[f"{part}_proj"](x).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in "qkv"
        )
        heads = functional.scaled_dot_product_attention(query, key, value)
        return self.self_attn["out_proj"](heads.transpose(1, 2).flatten(2))

    def _feed(self, x: Tensor) -> Tensor:
        return self.fc2(self.activation(self.fc1(x)))


class Laser3(nn.Module):
    """fairseq's Transformer encoder, pooled by its start token or by the maximum."""

    def __init__(self, config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        tensors = _encoder_part(tensors)
        size, self.width = tensors["embed_tokens.weight"].shape
        self.starts = bool(config["prepend_bos"])
        self.first_token = config["sentemb_criterion"] == "cls"
        self.scale = 1.0 if config.get("no_scale_embedding") else math.sqrt(self.width)
        self.positioned = not config.get("no_token_positional_embeddings")
        self.embed_tokens = nn.Embedding(size, self.width)
        self.embed_positions, self.window = None, sys.maxsize
        if (learned := tensors.get("embed_positions.weight")) is not None:
            self.embed_positions = nn.Embedding(len(learned), self.width)
            self.window = len(learned) - _FIRST_POSITION - self.starts - 1
        self.layernorm_embedding, self.layer_norm = (
            nn.LayerNorm(self.width) if f"{name}.weight" in tensors else nn.Identity()
            for name in ("layernorm_embedding", "layer_norm")
        )
        self.layers = nn.Sequential(*(_Layer(config) for _ in range(config["encoder_layers"])))
        self.load_state_dict(tensors)

    def forward(self, ids: Tensor) -> Tensor:
        x = self.embed_tokens(ids) * self.scale
        if self.positioned:
            positions = torch.arange(ids.shape[1], device=ids.device) + _FIRST_POSITION
            x = x + (self.embed_positions or self._sinusoids)(positions)
        x = self.layer_norm(self.layers(self.layernorm_embedding(x)))
        return x[:, 0] if self.first_token else x.amax(1)

    def _sinusoids(self, positions: Tensor) -> Tensor:
        """All the sines and then all the cosines, where the original Transformer alternates them."""
        rates = torch.logspace(0, -4, self.width // 2, device=positions.device)
        angles = positions[:, None] * rates
        return torch.cat([angles.sin(), angles.cos()], 1)


def _encoder_part(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Drop a checkpoint's decoder, if it has one, and fairseq's buffers that hold no weights."""
    if "decoder.version" in tensors:
        prefixes = ("encoder.embed", "encoder.layer")
        tensors = {
            name.removeprefix("encoder."): tensor
            for name, tensor in tensors.items()
            if name.startswith(prefixes)
        }
    unused = ("version", "embed_positions._float_tensor")
    return {name: tensor for name, tensor in tensors.items() if name not in unused}
