"""An encoder's layers replaced by int8 ones, which can be traced to ONNX but not run in torch."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from tmm_absa.inference.marking import Window

# A layer's input is smoothed if one of its channels peaks at this many times the median channel's peak.
OUTLIER = 8


class Int8Linear(nn.Module):
    """One scale for each output's weights, and one, found at run time, for all of a window's activations.

    A few huge channels would leave the others only a few of the 256 steps. As in SmoothQuant (Xiao et al. 2023),
    such channels are shrunk, and their weights grown by as much.
    """

    largest_weight = 64  # without VNNI, x86 adds two products of an activation (to 255) and a signed weight in 16 bits

    def __init__(self, linear: nn.Linear, peaks: Tensor, means: Tensor) -> None:
        super().__init__()
        excess = (peaks / peaks.median().clamp(min=1e-6)).clamp(min=1)  # (inputs,)
        self.shrink = nn.Buffer(excess.rsqrt()) if excess.max() > OUTLIER else None
        weight, scale = _rounded(linear.weight / (1 if self.shrink is None else self.shrink), self.largest_weight)
        self.weight, self.scale = nn.Buffer(weight.T.contiguous()), nn.Buffer(scale)
        # The bias also makes up for what rounding the weights does to the mean input.
        self.bias = nn.Buffer(linear(means) - weight.float() @ self.smoothed(means) * scale)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(self.smoothed(inputs), bias=self.bias)

    def smoothed(self, inputs: Tensor) -> Tensor:
        return inputs if self.shrink is None else inputs * self.shrink

    def product(self, inputs: Tensor, zero: Tensor | None = None, bias: Tensor | None = None) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            [inputs, self.weight, self.scale, zero, bias],
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.scale)),
            version=1,
        )


class FinerInt8Linear(Int8Linear):
    """Slower and closer: a scale for each token, and unsigned weights, which can use all 8 bits without overflow."""

    largest_weight = 127

    def __init__(self, linear: nn.Linear, peaks: Tensor, means: Tensor) -> None:
        super().__init__(linear, peaks, means)
        self.weight = nn.Buffer((self.weight.short() + 128).to(torch.uint8))
        self.zero = nn.Buffer(torch.full_like(self.scale, 128, dtype=torch.uint8))

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = self.smoothed(inputs)
        size = inputs.abs().amax(-1, keepdim=True) + 1e-12
        return self.product(inputs / size, self.zero) * size + self.bias


ROUNDINGS = {"fast": Int8Linear, "fine": FinerInt8Linear}


class Int8Embedding(nn.Module):
    """Most of a small or multilingual model's size is its vocabulary."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight, scale = _rounded(embedding.weight, 127)
        self.weight, self.scale = nn.Buffer(weight), nn.Buffer(scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * nn.functional.embedding(ids, self.scale)


@torch.no_grad()
def quantize(model: PreTrainedModel, samples: Iterable[Window], rounding: str) -> None:
    """In place. The heads stay in float32."""
    encoder = model.base_model
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def watch(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        tokens = inputs[0].flatten(0, -2)
        seen[name].append(torch.stack([tokens.abs().amax(0), tokens.mean(0)]))

    linears = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    hooks = [linear.register_forward_pre_hook(partial(watch, name)) for name, linear in linears.items()]
    for window in samples:
        encoder(torch.tensor([window.input_ids]))
    for hook in hooks:
        hook.remove()
    for name, windows in seen.items():
        peaks, means = torch.stack(windows, dim=1)  # each (windows, inputs)
        encoder.set_submodule(name, ROUNDINGS[rounding](linears[name], peaks.amax(0), means.mean(0)))
    encoder.set_input_embeddings(Int8Embedding(encoder.get_input_embeddings()))


def _rounded(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `largest`, and the scale of each row."""
    scale = weight.abs().amax(1).clamp(min=1e-12) / largest
    return (weight / scale[:, None]).round_().to(torch.int8), scale
