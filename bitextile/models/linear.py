"""Linear layers on each numeric path. The only user of torch's private oneDNN operators."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from timeit import repeat

import torch
from torch import Tensor

from bitextile.schemas.tables import VECTOR_LEVELS

Linear = Callable[[Tensor], Tensor]

# Adding 2**23 to a float32 rounds it to an integer that sits in its lowest byte. That and a
# narrowing cast are five times as fast as round() and a cast from float.
_ROUND = 2.0**23
# GELU is never below -0.17, so its outputs need no sign bit.
_GELU_FLOOR = 0.17


@dataclass(frozen=True)
class NumericPath:
    """How the arithmetic is done. Vectors differ slightly by path, so `name` is in cache keys."""

    name: str
    device: str = "cpu"
    dtype: torch.dtype = torch.float32
    weight_limit: int | None = None
    batch_tokens: int = 768  # On a CPU, a batch's activations should stay in the cache.

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype)

    def linear(self, weight: Tensor, bias: Tensor, *, after_gelu: bool = False) -> Linear:
        if self.weight_limit is None:
            linear = torch.nn.functional.linear
            return partial(linear, weight=self.place(weight), bias=self.place(bias))
        return Int8Linear(weight.float(), bias.float(), self.weight_limit, after_gelu)

    def products(self, vectors: Tensor, scales: Tensor) -> Linear:
        """Return a function that computes exact dot products with `vectors`, times their `scales`.

        Both operands must be integers within VECTOR_LEVELS.
        """
        if self.weight_limit is None:
            weight = vectors.float().T
            return lambda x: (x.float() @ weight).mul_(scales)
        multiply = _Packed(vectors, scales)
        return lambda x: multiply(x.view(torch.uint8) + VECTOR_LEVELS, VECTOR_LEVELS)


FLOAT16 = NumericPath("float16", "cuda", torch.float16, batch_tokens=32_768)
FLOAT32 = NumericPath("float32")
INT8_VNNI = NumericPath("int8-vnni", weight_limit=127)
# Without VNNI, pairs of products are summed in 16 bits, which hold 2 * 255 * 64 and no more.
INT8_AVX2 = NumericPath("int8-avx2", weight_limit=64)


@cache
def fastest_path() -> NumericPath:
    """The fastest path that this machine can run."""
    if torch.cuda.is_available():
        return FLOAT16
    has = torch.cpu.get_capabilities()
    if not (has.get("avx2") and torch.backends.mkldnn.is_available()):
        return FLOAT32
    return INT8_VNNI if _sums_exactly(INT8_VNNI) else INT8_AVX2


def operations_per_second(path: NumericPath) -> float:
    """The measured speed of a layer like LaBSE's on this machine."""
    weight, x = torch.rand(3072, 768), path.place(torch.rand(4096, 768))
    layer = path.linear(weight, torch.zeros(len(weight)))
    seconds = min(repeat(lambda: layer(x)[0, 0].item(), number=1, repeat=3))
    return 2 * weight.numel() * len(x) / seconds


def _sums_exactly(path: NumericPath) -> bool:
    """Test the kernel for overflow, since oneDNN may not use all of the processor's instructions."""
    layer = path.linear(torch.ones(64, 64), torch.zeros(64))
    return bool(torch.allclose(layer(torch.ones(64, 64)), torch.tensor(64.0), rtol=1e-3))


class _Packed:
    """Integer weights in oneDNN's layout, with a scale for each output."""

    def __init__(self, levels: Tensor, scales: Tensor) -> None:
        self.packed, self.scales = torch.ops.onednn.qlinear_prepack(levels, None), scales
        self.zeros = torch.zeros(len(levels), dtype=torch.int64)

    def __call__(self, unsigned: Tensor, zero: int) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, zero, self.packed, self.scales, self.zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip


class Int8Linear:
    """Weights scaled per output channel, inputs per token.

    One scale for a whole batch, as in torch's dynamic quantisation, ruins LaBSE and makes a
    sentence's vector depend on its neighbours. A few input channels are always far larger than
    the rest, so the first call, which must be a fixed probe, measures them and moves part of
    their range into the weights (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor, limit: int, after_gelu: bool) -> None:
        self.weight: Tensor | None = weight
        self.bias, self.limit = bias, limit
        self.floor, self.zero = (_GELU_FLOOR, 0) if after_gelu else (0.0, 128)

    def _quantise(self, weight: Tensor, probe: Tensor) -> None:
        peak = probe.abs().amax(0)
        peak = peak.clamp_min(peak.quantile(0.9))
        self.shrink = (weight.abs().amax(0).clamp_min(1e-6) / peak.clamp_min(1e-6)).sqrt()
        self.lift = self.floor * self.shrink
        self.bias = self.bias - self.floor * weight.sum(1)
        weight = weight / self.shrink
        scales = weight.abs().amax(1).clamp_min(1e-12) / self.limit
        self.multiply = _Packed(weight.div_(scales[:, None]).round_().to(torch.int8), scales)
        self.round = torch.full_like(self.shrink, _ROUND + self.zero)
        self.weight = None

    def __call__(self, x: Tensor) -> Tensor:
        if self.weight is not None:
            self._quantise(self.weight, x)
        x = torch.addcmul(self.lift, x, self.shrink)
        peak = (x.abs() if self.zero else x).amax(1, keepdim=True)
        step = peak.clamp_min_(1e-12) / (255 - self.zero)
        levels = torch.addcmul(self.round, x, 1 / step, out=x).view(torch.int32).to(torch.uint8)
        y = self.multiply(levels, self.zero)
        return torch.addcmul(self.bias, y, step, out=y)
