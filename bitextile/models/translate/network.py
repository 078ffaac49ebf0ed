"""The built-in Transformer. Its weights are those of Hugging Face's MarianMTModel, name for name.

It is written out because that class spends much of a CPU's time on dropout and bookkeeping.
"""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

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
_LEARNED = [f"model.{stack}.embed_positions.weight" for stack in ("encoder", "decoder")]

Source = tuple[Tensor, Tensor]
"""The encoder's states, and the attention bias that hides their padding."""


@dataclass(frozen=True)
class Shape:
    """The network's sizes, named as in Marian's configuration."""

    d_model: int
    encoder_layers: int
    decoder_layers: int
    encoder_attention_heads: int
    encoder_ffn_dim: int
    activation_function: str = "relu"


@cache
def _dropout_mask(rate: float) -> Tensor:
    return (torch.rand(_MASKS, generator=torch.Generator().manual_seed(0)) >= rate) / (1 - rate)


class Dropout(nn.Module):
    """Dropout that slices one precomputed mask, which on a CPU costs a tenth of drawing one."""

    def __init__(self) -> None:
        super().__init__()
        self.rate, self.draw = 0.0, random.Random(0)

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        if x.is_cuda or x.numel() > _MASKS // 2:
            return functional.dropout(x, self.rate)
        start = self.draw.randrange(_MASKS - x.numel())
        return x * _dropout_mask(self.rate)[start : start + x.numel()].view_as(x)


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


class Layer(nn.Module):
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

    def forward(self, x: Tensor, bias: Tensor, source: Source | None = None) -> Tensor:
        x = self.self_attn_layer_norm(x + self.drop(self.self_attn(x, x, bias)))
        if source:
            x = self.encoder_attn_layer_norm(x + self.drop(self.encoder_attn(x, *source)))
        return self.final_layer_norm(x + self.drop(self.fc2(self.activation(self.fc1(x)))))


class Network(nn.Module):
    """The last token is padding. Its embedding is zero, and the decoder starts from it."""

    KIND: ClassVar[str] = "marian"

    positions: Tensor
    final_logits_bias: Tensor

    def __init__(self, shape: Shape, tokens: int, seed: int = 0) -> None:
        super().__init__()
        self.shape, self.pad, self.drop = shape, tokens - 1, Dropout()
        self.shared = nn.Embedding(tokens, shape.d_model, padding_idx=self.pad)
        self.encoder = nn.ModuleList(
            Layer(shape, self.drop, decodes=False) for _ in range(shape.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            Layer(shape, self.drop, decodes=True) for _ in range(shape.decoder_layers)
        )
        self.register_buffer("positions", _sinusoids(shape.d_model), persistent=False)
        self.final_logits_bias = nn.Parameter(torch.zeros(1, tokens))
        self.extend()
        draw = torch.Generator().manual_seed(seed)
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear):
                # Small updates to each residual keep a post-norm network stable at a high rate.
                gain = 0.5 if name.endswith(("v_proj", "out_proj", "fc2")) else 1.0
                nn.init.xavier_uniform_(module.weight, gain, draw)
                nn.init.zeros_(module.bias)
        nn.init.normal_(self.shared.weight, std=shape.d_model**-0.5, generator=draw)
        self.shared.weight.data[self.pad] = 0

    def extend(self) -> None:
        """A hook in which a subclass adds its own parameters."""

    def padded(self, rows: Sequence[list[int]]) -> Tensor:
        width = max(map(len, rows))
        ids = [row + [self.pad] * (width - len(row)) for row in rows]
        return torch.tensor(ids, device=self.positions.device)

    def encode(self, src: Tensor, masked: Tensor | None = None) -> Source:
        """Encode sources. A `masked` token gets a zero embedding, but can be attended to."""
        x = self._embedded(src if masked is None else src.masked_fill(masked, self.pad))
        bias = _attention_bias(src == self.pad)[:, None, None]
        for layer in self.encoder:
            x = layer(x, bias)
        return x, bias

    def decode(self, tgt: Tensor, source: Source, layers: nn.ModuleList | None = None) -> Tensor:
        """Decode causally: each position's state predicts its token from the earlier ones."""
        later = torch.ones(tgt.shape[1], tgt.shape[1], dtype=torch.bool, device=tgt.device).triu(1)
        return _run_layers(
            layers or self.decoder, self._shifted(tgt), _attention_bias(later), source
        )

    def fill(self, tgt: Tensor, masked: Tensor, source: Source) -> Tensor:
        """Decode bidirectionally: each state predicts its token from all the unmasked ones.

        The input is shifted here too, so that either kind of decoder can start from the other.
        """
        x = self._shifted(tgt.masked_fill(masked, self.pad)) + self.hints(tgt, source)
        return _run_layers(self.decoder, x, _attention_bias(tgt == self.pad)[:, None, None], source)

    def hints(self, tgt: Tensor, source: Source) -> Tensor | int:
        """A hook for embeddings that `fill` adds to the decoder's input."""
        return 0

    def logits(self, states: Tensor) -> Tensor:
        """The logits of every token except padding."""
        return functional.linear(states, self.shared.weight[:-1], self.final_logits_bias[0, :-1])

    def _shifted(self, tgt: Tensor) -> Tensor:
        return self._embedded(functional.pad(tgt[:, :-1], (1, 0), value=self.pad))

    def _embedded(self, ids: Tensor) -> Tensor:
        return self.drop(
            self.shared(ids) * self.shape.d_model**0.5 + self.positions[: ids.shape[1]]
        )

    def as_marian(self, end: int) -> Any:
        """transformers' model on the same tensors, for its beam search."""
        from transformers import MarianConfig, MarianMTModel

        with torch.device("meta"):
            model: Any = MarianMTModel(MarianConfig(**self._config(end)))
        tensors = self._tensors() | dict.fromkeys(_LEARNED, self.positions)
        model.load_state_dict(tensors, strict=False, assign=True)
        model.tie_weights()
        return model.eval()

    def save(self, folder: Path, end: int) -> None:
        tensors = self._tensors()
        if not self.positions.cpu().equal(_sinusoids(self.shape.d_model)):
            tensors |= dict.fromkeys(_LEARNED, self.positions)
        tensors = {name: tensor.cpu().clone() for name, tensor in tensors.items()}
        tensors["final_logits_bias"][0, self.pad] = -1e4
        save_file(tensors, folder / "model.safetensors", {"format": "pt"})
        config = self._config(end)
        if self.KIND == Network.KIND:
            tokens = {name: n for name, n in config.items() if name.endswith("token_id")}
            generation = tokens | {"num_beams": 4, "max_length": POSITIONS}
            (folder / "generation_config.json").write_text(json.dumps(generation, indent=2))
        else:  # No other program may take it for a translator that writes from left to right.
            config = vars(self.shape) | {"model_type": self.KIND, "vocab_size": self.pad + 1}
        (folder / "config.json").write_text(json.dumps(config, indent=2))

    def _tensors(self) -> dict[str, Tensor]:
        return {_marian_name(name): tensor for name, tensor in self.state_dict().items()}

    def _config(self, end: int) -> dict[str, Any]:
        return vars(self.shape) | {
            **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), self.pad),
            **dict.fromkeys(("eos_token_id", "forced_eos_token_id"), end),
            "model_type": "marian",
            "is_encoder_decoder": True,
            "architectures": ["MarianMTModel"],
            "vocab_size": self.pad + 1,
            "decoder_attention_heads": self.shape.encoder_attention_heads,
            "decoder_ffn_dim": self.shape.encoder_ffn_dim,
            "max_position_embeddings": POSITIONS,
            "scale_embedding": True,
        }

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load a model of this kind, or a Marian model, in which case extra parameters stay new."""
        config = json.loads((folder / "config.json").read_bytes())
        try:
            tokens, same_kind = config["vocab_size"], config["model_type"] == cls.KIND
            if not (same_kind or config["model_type"] == Network.KIND):
                raise KeyError
            if config.get("pad_token_id", tokens - 1) != tokens - 1:
                raise KeyError
            network = cls(
                Shape(**{name: config[name] for name in Shape.__dataclass_fields__}), tokens
            )
            tensors = load_file(folder / "model.safetensors")
            tensors = tensors if same_kind else network._tensors() | tensors
            network.load_state_dict({n: tensors[_marian_name(n)] for n in network.state_dict()})
        except (KeyError, RuntimeError, FileNotFoundError):
            raise InputError(
                f"{folder} is no Marian model in safetensors with one vocabulary.\n"
                "Name one from `bitextile train`, one of Opus-MT's, or a model such as XLM-R."
            ) from None
        network.positions = tensors.get(_LEARNED[0], network.positions)[:POSITIONS].float()
        return network.eval()


def _run_layers(layers: nn.ModuleList, x: Tensor, bias: Tensor, source: Source) -> Tensor:
    for layer in layers:
        x = layer(x, bias, source)
    return x


def _sinusoids(width: int) -> Tensor:
    angles = torch.arange(POSITIONS)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


def _attention_bias(hidden: Tensor) -> Tensor:
    return torch.zeros(hidden.shape, device=hidden.device).masked_fill_(hidden, -torch.inf)


def _marian_name(name: str) -> str:
    if name == "final_logits_bias":
        return name
    return f"model.{name.replace('coder.', 'coder.layers.')}"
