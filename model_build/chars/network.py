"""The network in TensorFlow, and the gradient and curvature of its squared error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from edge_lpr.vision.classic.glyphs import INPUT_SHAPE
from model_build.chars.architecture import KERNELS

GAIN, SLOPE = 1.7159, 2 / 3  # the activation is GAIN tanh(SLOPE a)

Tensor = Any


def forward(weights: Sequence[np.ndarray], images: Tensor) -> Tensor:
    """One network as plain convolutions, for export. Its constants are folded into the weights."""
    gain = 1.0
    for kernel, weight, bias in zip(KERNELS, weights[::2], weights[1::2], strict=True):
        summed = tf.nn.conv2d(images, weight * np.float32(gain * SLOPE), kernel.stride, "VALID")
        images, gain = tf.tanh(summed + bias * np.float32(SLOPE)), GAIN
    return images * GAIN


def _windows() -> list[np.ndarray]:
    """For each layer and each output position, the input positions under the kernel."""
    windows, shape = [], INPUT_SHAPE
    for height, width, stride in KERNELS:
        places = np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape)
        view = np.lib.stride_tricks.sliding_window_view(places, (height, width))[::stride, ::stride]
        windows.append(view.reshape(-1, height * width))
        shape = view.shape[:2]
    return windows


WINDOWS = _windows()


@dataclass(frozen=True, slots=True)
class Layer:
    kernel: Tensor  # (network, inputs to a unit, maps)
    inputs: Tensor  # (network, sample x position, inputs to a unit)
    outputs: Tensor  # (network, sample x position, maps)


class Pass:
    """A batch run through many networks at once, each with its own weights and its own images.

    Every tensor's first axis is the network. That is what makes cross-validation cheap.
    """

    def __init__(self, weights: Sequence[Tensor], images: Tensor) -> None:
        self._shapes = [weight.shape for weight in weights]
        self._networks, self._samples = images.shape[:2]
        self._layers: list[Layer] = []
        values = images
        for windows, weight, bias in zip(WINDOWS, weights[::2], weights[1::2], strict=True):
            kernel = tf.reshape(weight, (self._networks, -1, weight.shape[-1]))
            values = tf.reshape(values, (self._networks, self._samples, -1, weight.shape[-2]))
            if len(windows) > 1:
                values = tf.gather(values, windows, axis=2)
            inputs = tf.reshape(values, (self._networks, -1, kernel.shape[1]))
            values = GAIN * tf.tanh(SLOPE * (inputs @ kernel + bias[:, None]))
            self._layers.append(Layer(kernel, inputs, values))
        self.outputs = values

    def gradient(self, targets: Tensor) -> list[Tensor]:
        """Of half the squared error, summed over the batch."""
        return self._backward(self.outputs - targets, tf.identity)

    def curvature(self) -> list[Tensor]:
        """The Gauss-Newton diagonal without its cross terms (LeCun et al. 1998), a sample's mean.

        It is backpropagation from 1 at each output, with every factor squared.
        """
        return self._backward(tf.ones_like(self.outputs) / self._samples, tf.square)

    def _backward(self, signal: Tensor, factor: Callable[[Tensor], Tensor]) -> list[Tensor]:
        results: list[Tensor] = []
        for index, layer in reversed(list(enumerate(self._layers))):
            slope = SLOPE * (GAIN - tf.square(layer.outputs) / GAIN)
            signal = tf.reshape(signal, slope.shape) * factor(slope)
            kernel = tf.matmul(factor(layer.inputs), signal, transpose_a=True)
            results[:0] = [tf.reshape(kernel, self._shapes[2 * index]), tf.reduce_sum(signal, 1)]
            if index:
                signal = tf.matmul(signal, factor(layer.kernel), transpose_b=True)
                signal = self._sum_overlaps(signal, WINDOWS[index])
        return results

    def _sum_overlaps(self, signal: Tensor, windows: np.ndarray) -> Tensor:
        """Give each input position the sum over the windows that it lies in."""
        if len(windows) == 1:
            return signal
        # As a gather from a list that ends in a zero: a scatter is several times slower.
        uses = [np.flatnonzero(windows == place) for place in range(windows.max() + 1)]
        most = max(map(len, uses))
        sources = np.array([[*use, *[windows.size] * (most - len(use))] for use in uses], np.int32)
        signal = tf.reshape(signal, (self._networks, self._samples, windows.size, -1))
        padded = tf.pad(signal, ((0, 0), (0, 0), (0, 1), (0, 0)))
        return tf.add_n([tf.gather(padded, column, axis=2) for column in sources.T])
