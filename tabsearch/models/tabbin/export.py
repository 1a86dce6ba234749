"""The network as an int8 ONNX graph without weights, which `runtime` fills for each segment."""

from __future__ import annotations

import copy
import logging
import warnings
from collections import Counter
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from tabsearch.models.tabbin.features import FEATURES
from tabsearch.models.tabbin.network import AdaptedLinear, Attention, TabBiN


class Int8Linear(nn.Module):
    """`quantizing.int8_linear` makes its weights."""

    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.input_scale = nn.Buffer(torch.empty(inputs))
        self.input_zero = nn.Buffer(torch.empty((), dtype=torch.uint8))
        self.quantized = nn.Buffer(torch.empty(inputs, outputs, dtype=torch.int8))
        self.scale = nn.Buffer(torch.empty(outputs))
        self.bias = nn.Buffer(torch.empty(outputs))

    def forward(self, states: Tensor) -> Tensor:
        one = torch.tensor(1.0)
        quantized = torch.onnx.ops.symbolic(
            "com.microsoft::QuantizeLinear",  # ONNX Runtime 1.23 lacks the standard one.
            (states * self.input_scale, one, self.input_zero),
            dtype=torch.uint8,
            shape=states.shape,
            version=1,
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (quantized, self.quantized, one, self.scale, self.input_zero, None, self.bias),
            dtype=torch.float32,
            shape=(states.shape[0], len(self.scale)),
            version=1,
        )


class FusedAttention(Attention):
    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "Attention",
            (query, key, value, mask),
            {"q_num_heads": self.heads, "kv_num_heads": self.heads},
            dtype=query.dtype,
            shape=query.shape,
        )


def export_graph(network: TabBiN, path: Path) -> None:
    network = _int8_skeleton(network)
    hidden = len(network.centre)
    example = torch.zeros(2, 8, hidden).half(), torch.zeros(2, 8, FEATURES, dtype=torch.int64)
    axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            example,
            input_names=["words", "features"],
            output_names=["vectors"],
            dynamic_shapes=(axes, axes),
            opset_version=23,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _strip(model.graph, set(network.state_dict()))
    onnx.save(model, path)


def _int8_skeleton(network: TabBiN) -> TabBiN:
    network = copy.deepcopy(network).cpu().float().eval()
    for layer in network.layers:
        for name, module in layer.named_children():
            if isinstance(module, AdaptedLinear):
                setattr(layer, name, Int8Linear(*module.weight.shape))
            elif isinstance(module, Attention):
                setattr(layer, name, FusedAttention(module.heads))
    # The exporter would merge equal weights and drop sums with zero.
    numbers: Counter[torch.dtype] = Counter()
    for tensor in network.state_dict().values():
        numbers[tensor.dtype] += 1
        tensor.fill_(numbers[tensor.dtype] + 1)
    return network


def _strip(graph: onnx.GraphProto, weights: set[str]) -> None:
    """Removes the weights, and the exporter's notes, which hold paths of this machine."""
    for tensor in graph.initializer:
        if tensor.name in weights:
            onnx.external_data_helper.set_external_data(tensor, "weights")
            tensor.ClearField("raw_data")
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
