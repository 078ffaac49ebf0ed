"""The built-in Transformer. Its weights are those of Hugging Face's MarianMTModel, name for name.

It is written out because that class spends much of a CPU's time on dropout and bookkeeping.
"""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from bitextile.errors import InputError

POSITIONS = 512
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "swish": functional.silu,
    "silu": functional.silu,
    "gelu": functional.gelu,
}
_MASKS = 1 << 22


@dataclass(frozen=True)
class Shape:
    """In the names of Marian's configuration."""

    d_model: int
    encoder_layers: int
    decoder_layers: int
    encoder_attention_heads: int
    encoder_ffn_dim: int
    activation_function: str = "relu"


@cache
def _kept(rate: float) -> Tensor:
    return (torch.rand(_MASKS, generator=torch.Generator().manual_seed(0)) >= rate) / (1 - rate)


class Dropout(nn.Module):
    """On a CPU, a random stretch of one long mask costs a tenth of drawing a new one."""

    def __init__(self) -> None:
        super().__init__()
        self.rate, self.draw = 0.0, random.Random(0)

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        if x.is_cuda or x.numel() > _MASKS // 2:
            return functional.dropout(x, self.rate)
        start = self.draw.randrange(_MASKS - x.numel())
        return x * _kept(self.rate)[start : start + x.numel()].view_as(x)


class _Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.encoder_attention_heads
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            nn.Linear(shape.d_model, shape.d_model) for _ in range(4)
        )

    def forward(self, x: Tensor, context: Tensor, bias: Tensor) -> Tensor:
        q, k, v = (
            y.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for y in (self.q_proj(x), self.k_proj(context), self.v_proj(context))
        )
        mixed = functional.scaled_dot_product_attention(q, k, v, bias)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, shape: Shape, drop: Dropout, *, decodes: bool) -> None:
        super().__init__()
        width, self.drop = shape.d_model, drop
        self.activation = _ACTIVATIONS[shape.activation_function]
        self.self_attn, self.self_attn_layer_norm = _Attention(shape), nn.LayerNorm(width)
        if decodes:
            self.encoder_attn, self.encoder_attn_layer_norm = _Attention(shape), nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, shape.encoder_ffn_dim)
        self.fc2 = nn.Linear(shape.encoder_ffn_dim, width)
        self.final_layer_norm = nn.LayerNorm(width)

    def forward(
        self, x: Tensor, bias: Tensor, source: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        x = self.self_attn_layer_norm(x + self.drop(self.self_attn(x, x, bias)))
        if source:
            x = self.encoder_attn_layer_norm(x + self.drop(self.encoder_attn(x, *source)))
        return self.final_layer_norm(x + self.drop(self.fc2(self.activation(self.fc1(x)))))


class Network(nn.Module):
    """The last token is padding. Its embedding is zero, and the decoder starts from it."""

    positions: Tensor
    final_logits_bias: Tensor

    def __init__(self, shape: Shape, tokens: int, seed: int = 0) -> None:
        super().__init__()
        self.shape, self.pad, self.drop = shape, tokens - 1, Dropout()
        self.shared = nn.Embedding(tokens, shape.d_model, padding_idx=self.pad)
        self.encoder = nn.ModuleList(
            _Layer(shape, self.drop, decodes=False) for _ in range(shape.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            _Layer(shape, self.drop, decodes=True) for _ in range(shape.decoder_layers)
        )
        angles = torch.arange(POSITIONS)[:, None] / 10_000 ** (
            torch.arange(0, shape.d_model, 2) / shape.d_model
        )
        self.register_buffer(
            "positions", torch.cat([angles.sin(), angles.cos()], 1), persistent=False
        )
        self.final_logits_bias = nn.Parameter(torch.zeros(1, tokens))
        draw = torch.Generator().manual_seed(seed)
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear):
                # Small updates to each residual keep a post-norm network stable at a high rate.
                gain = 0.5 if name.endswith(("v_proj", "out_proj", "fc2")) else 1.0
                nn.init.xavier_uniform_(module.weight, gain, draw)
                nn.init.zeros_(module.bias)
        nn.init.normal_(self.shared.weight, std=shape.d_model**-0.5, generator=draw)
        self.shared.weight.data[self.pad] = 0

    def encode(self, src: Tensor) -> tuple[Tensor, Tensor]:
        """The states of padded sources, and what hides their padding from attention."""
        x, bias = self._embedded(src), _hiding(src == self.pad)[:, None, None]
        for layer in self.encoder:
            x = layer(x, bias)
        return x, bias

    def decode(self, tgt: Tensor, source: tuple[Tensor, Tensor]) -> Tensor:
        """At each position, the state that predicts that token of the target from those before."""
        x = self._embedded(functional.pad(tgt[:, :-1], (1, 0), value=self.pad))
        bias = _hiding(
            torch.ones(x.shape[1], x.shape[1], dtype=torch.bool, device=x.device).triu(1)
        )
        for layer in self.decoder:
            x = layer(x, bias, source)
        return x

    def logits(self, states: Tensor) -> Tensor:
        """Of every token but padding."""
        return functional.linear(states, self.shared.weight[:-1], self.final_logits_bias[0, :-1])

    def _embedded(self, ids: Tensor) -> Tensor:
        return self.drop(
            self.shared(ids) * self.shape.d_model**0.5 + self.positions[: ids.shape[1]]
        )

    def save(self, folder: Path, end: int) -> None:
        tensors = {_marian_name(name): t.cpu().clone() for name, t in self.state_dict().items()}
        tensors["final_logits_bias"][0, self.pad] = -1e4
        save_file(tensors, folder / "model.safetensors", {"format": "pt"})
        tokens = {
            **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), self.pad),
            **dict.fromkeys(("eos_token_id", "forced_eos_token_id"), end),
        }
        config = (
            vars(self.shape)
            | tokens
            | {
                "model_type": "marian",
                "is_encoder_decoder": True,
                "architectures": ["MarianMTModel"],
                "vocab_size": self.pad + 1,
                "decoder_attention_heads": self.shape.encoder_attention_heads,
                "decoder_ffn_dim": self.shape.encoder_ffn_dim,
                "max_position_embeddings": POSITIONS,
                "scale_embedding": True,
            }
        )
        generation = tokens | {"num_beams": 4, "max_length": POSITIONS}
        (folder / "config.json").write_text(json.dumps(config, indent=2))
        (folder / "generation_config.json").write_text(json.dumps(generation, indent=2))

    @classmethod
    def load(cls, folder: Path) -> Self:
        config = json.loads((folder / "config.json").read_bytes())
        try:
            if (
                config["model_type"] != "marian"
                or config["pad_token_id"] != config["vocab_size"] - 1
            ):
                raise KeyError
            network = cls(
                Shape(**{name: config[name] for name in Shape.__dataclass_fields__}),
                config["vocab_size"],
            )
            tensors = load_file(folder / "model.safetensors")
            network.load_state_dict(
                {name: tensors[_marian_name(name)] for name in network.state_dict()}
            )
        except (KeyError, RuntimeError, FileNotFoundError):
            raise InputError(
                f"{folder} is no Marian model in safetensors with one vocabulary.\n"
                "Name one from `bitextile train`, or one of Opus-MT's."
            ) from None
        return network.eval()


def _hiding(hidden: Tensor) -> Tensor:
    return torch.zeros(hidden.shape, device=hidden.device).masked_fill_(hidden, -torch.inf)


def _marian_name(name: str) -> str:
    if name == "final_logits_bias":
        return name
    return f"model.{name.replace('coder.', 'coder.layers.')}"
