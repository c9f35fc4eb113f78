"""An encoder's layers replaced by int8 ones, which can be traced to ONNX but not run in torch."""

from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from tmm_absa.inference.marking import Window

# Without VNNI, x86 adds two products of an activation (to 255) and a weight in 16 bits, which larger weights overflow.
LARGEST_WEIGHT = 64
# A layer's input is smoothed if one of its channels peaks at this many times the median channel's peak.
OUTLIER = 8


class Int8Linear(nn.Module):
    """One scale for each output's weights, and one, found at run time, for all of a window's activations.

    A few huge channels would leave the others only a few of the 256 steps. As in SmoothQuant (Xiao et al. 2023),
    such channels are shrunk, and their weights grown by as much.
    """

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        excess = (peaks / peaks.median().clamp(min=1e-6)).clamp(min=1)  # (inputs,)
        self.shrink = nn.Buffer(excess.rsqrt()) if excess.max() > OUTLIER else None
        weight, scale = _rounded(linear.weight / (1 if self.shrink is None else self.shrink), LARGEST_WEIGHT)
        self.weight, self.scale, self.bias = nn.Buffer(weight.T.contiguous()), nn.Buffer(scale), linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            [inputs if self.shrink is None else inputs * self.shrink, self.weight, self.scale, None, self.bias],
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.scale)),
            version=1,
        )


class Int8Embedding(nn.Module):
    """Most of a small or multilingual model's size is its vocabulary."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight, scale = _rounded(embedding.weight, 127)
        self.weight, self.scale = nn.Buffer(weight), nn.Buffer(scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * nn.functional.embedding(ids, self.scale)


@torch.no_grad()
def quantize(model: PreTrainedModel, samples: Iterable[Window]) -> None:
    """In place. The heads stay in float32."""
    encoder = model.base_model
    peaks: dict[str, Tensor] = {}

    def watch(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[name] = peak.maximum(peaks.get(name, peak))

    for name, layer in encoder.named_modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_pre_hook(partial(watch, name))
    for window in samples:
        encoder(torch.tensor([window.input_ids]))
    for name, peak in peaks.items():
        encoder.set_submodule(name, Int8Linear(encoder.get_submodule(name), peak))
    encoder.set_input_embeddings(Int8Embedding(encoder.get_input_embeddings()))


def _rounded(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `largest`, and the scale of each row."""
    scale = weight.abs().amax(1).clamp(min=1e-12) / largest
    return (weight / scale[:, None]).round_().to(torch.int8), scale
