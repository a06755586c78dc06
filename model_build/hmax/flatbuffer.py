"""Writes an int8 TFLite graph operator by operator.

TensorFlow's converter picks each tensor's range by itself and leaves squares in float. HMAX
needs neither: its distances are small differences of large sums, so the ranges are part of the
design. Only operators that tflite-runtime 2.14 has are offered.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from model_build.int8 import packed

Op = schema.BuiltinOperator


class Levels(NamedTuple):
    """An int8 level stands for (level - zero) * scale."""

    scale: float
    zero: int

    @staticmethod
    def up_to(limit: float) -> "Levels":
        return Levels(limit / 255, -128)

    @staticmethod
    def down_to(limit: float) -> "Levels":
        return Levels(-limit / 255, 127)

    @staticmethod
    def within(limit: float) -> "Levels":
        return Levels(limit / 127, 0)


class Tensor(NamedTuple):
    number: int
    shape: tuple[int, ...]  # batch, rows, columns, channels
    levels: Levels


class Graph:
    """Every result saturates at the ends of its levels, which is also how a ReLU is written."""

    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._buffers: list[Any] = [schema.BufferT()]
        self._codes: list[tuple[int, int]] = []

    def variable(self, shape: Sequence[int], levels: Levels) -> Tensor:
        number = self._tensor(shape, schema.TensorType.INT8, [levels.scale], levels.zero)
        return Tensor(number, tuple(shape), levels)

    def fixed(self, values: np.ndarray, levels: Levels) -> Tensor:
        whole = (np.rint(values / levels.scale) + levels.zero).clip(-128, 127).astype(np.int8)
        return Tensor(self._constant(whole, [levels.scale], levels.zero), values.shape, levels)

    def convolve(
        self,
        source: Tensor,
        weights: np.ndarray,
        levels: Levels,
        biases: np.ndarray | float = 0.0,
        stride: int = 1,
        steps: np.ndarray | float | None = None,
    ) -> Tensor:
        """Unpadded. `weights` is (out, rows, columns, in), and rounds to multiples of `steps`."""
        if steps is None:
            steps = np.abs(weights).max(axis=(1, 2, 3)).clip(min=1e-6) / 127
        scales = np.broadcast_to(steps, len(weights))
        whole = np.rint(weights / scales[:, None, None, None]).astype(np.int8)
        bias_scales = scales * source.levels.scale
        whole_biases = np.rint(biases / bias_scales).astype(np.int32)
        inputs = [self._constant(whole, scales), self._constant(whole_biases, bias_scales)]
        shape = (*_slid(source.shape, weights.shape[1], stride), len(weights))
        options = schema.Conv2DOptionsT(schema.Padding.VALID, stride, stride)
        return self._apply(Op.CONV_2D, 3, [source.number, *inputs], shape, levels, options)

    def mix(
        self, source: Tensor, matrix: np.ndarray, levels: Levels, biases: np.ndarray | float = 0.0
    ) -> Tensor:
        """A matrix of (out, in) applied to the channels at every position."""
        return self.convolve(source, matrix[:, None, None, :], levels, biases)

    def multiply(self, left: Tensor, right: Tensor, levels: Levels) -> Tensor:
        inputs = [left.number, right.number]
        return self._apply(Op.MUL, 2, inputs, left.shape, levels, schema.MulOptionsT())

    def absolute(self, source: Tensor) -> Tensor:
        options = schema.LeakyReluOptionsT(alpha=-1.0)  # XNNPACK runs this, and not ABS
        return self._apply(Op.LEAKY_RELU, 2, [source.number], source.shape, source.levels, options)

    def exponential(self, source: Tensor) -> Tensor:
        """Of values up to 0, where ELU is a table of exp(x) - 1."""
        less_one = self._apply(Op.ELU, 1, [source.number], source.shape, Levels.down_to(-1))
        inputs = [less_one.number, self.fixed(np.ones(1), Levels.within(1)).number]
        return self._apply(Op.ADD, 2, inputs, source.shape, Levels.up_to(1), schema.AddOptionsT())

    def depth_to_space(self, source: Tensor, block: int) -> Tensor:
        batch, rows, columns, channels = source.shape
        shape = batch, rows * block, columns * block, channels // block**2
        options = schema.DepthToSpaceOptionsT(block)
        return self._apply(Op.DEPTH_TO_SPACE, 2, [source.number], shape, source.levels, options)

    def max_pool(self, source: Tensor, size: int, stride: int) -> Tensor:
        shape = (*_slid(source.shape, size, stride), source.shape[3])
        options = schema.Pool2DOptionsT(schema.Padding.VALID, stride, stride, size, size)
        return self._apply(Op.MAX_POOL_2D, 2, [source.number], shape, source.levels, options)

    def max_everywhere(self, source: Tensor) -> Tensor:
        inputs = [source.number, self._constant(np.array([1, 2], np.int32), [])]
        shape, options = (1, 1, 1, source.shape[3]), schema.ReducerOptionsT(keepDims=True)
        return self._apply(Op.REDUCE_MAX, 2, inputs, shape, source.levels, options)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        """Along the channels. All parts have the same levels."""
        if len(parts) == 1:
            return parts[0]
        shape = (*parts[0].shape[:3], sum(part.shape[3] for part in parts))
        inputs, options = [part.number for part in parts], schema.ConcatenationOptionsT(axis=3)
        return self._apply(Op.CONCATENATION, 2, inputs, shape, parts[0].levels, options)

    def reorder(self, source: Tensor, channels: np.ndarray) -> Tensor:
        inputs = [source.number, self._constant(channels.astype(np.int32), [])]
        options = schema.GatherOptionsT(axis=3)
        return self._apply(Op.GATHER, 2, inputs, source.shape, source.levels, options)

    def serialise(self, source: Tensor, result: Tensor) -> bytes:
        subgraph = schema.SubGraphT(
            self._tensors, [source.number], [result.number], self._operators
        )
        codes = [
            schema.OperatorCodeT(min(code, 127), version=version, builtinCode=code)
            for code, version in self._codes
        ]
        return packed(schema.ModelT(3, codes, [subgraph], buffers=self._buffers))

    def _apply(
        self,
        code: int,
        version: int,
        inputs: list[int],
        shape: Sequence[int],
        levels: Levels,
        options: Any = None,
    ) -> Tensor:
        if (code, version) not in self._codes:
            self._codes.append((code, version))
        result = self.variable(shape, levels)
        kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1]) if options else 0
        index = self._codes.index((code, version))
        self._operators.append(schema.OperatorT(index, inputs, [result.number], kind, options))
        return result

    def _constant(self, values: np.ndarray, scales: Any, zero: int = 0) -> int:
        kind = schema.TensorType.INT8 if values.dtype == np.int8 else schema.TensorType.INT32
        self._buffers.append(_AlignedBuffer(values.tobytes()))
        return self._tensor(values.shape, kind, scales, zero, len(self._buffers) - 1)

    def _tensor(
        self, shape: Sequence[int], kind: int, scales: Any, zero: int, buffer: int = 0
    ) -> int:
        tensor = schema.TensorT(list(shape), kind, buffer, f"t{len(self._tensors)}")
        if len(scales):
            tensor.quantization = schema.QuantizationParametersT(
                scale=np.asarray(scales, np.float32), zeroPoint=np.full(len(scales), zero, np.int64)
            )
        self._tensors.append(tensor)
        return len(self._tensors) - 1


class _AlignedBuffer(schema.BufferT):
    """The schema asks for constants on 16-byte boundaries, which its Python classes ignore."""

    def __init__(self, content: bytes) -> None:
        super().__init__(np.frombuffer(content, np.uint8))

    def Pack(self, builder: Any) -> int:
        builder.Prep(16, len(self.data))
        return int(super().Pack(builder))


def _slid(shape: Sequence[int], size: int, stride: int) -> tuple[int, int, int]:
    return shape[0], (shape[1] - size) // stride + 1, (shape[2] - size) // stride + 1
