"""The three nets and their losses.

They are plain convolutions with ReLU6, which int8 keeps accurate and XNNPACK runs fastest.
Pixels are regrouped into channels first, because a convolution over one channel is slow.
"""

from typing import Any

import keras
from keras import layers, ops

from edge_lpr.text import ALPHABET
from edge_lpr.vision.neural.grid import GAINS
from model_build.neural.kernels import BatchNorm, ctc_loss


def _conv(x: Any, channels: int, kernel: Any = 3, stride: Any = 1, skip: Any = None) -> Any:
    x = layers.Conv2D(channels, kernel, stride, "same", use_bias=False)(x)
    x = BatchNorm(momentum=0.95)(x)
    return layers.ReLU(6)(x if skip is None else x + skip)


def _block(x: Any) -> Any:
    channels = x.shape[-1]
    return _conv(_conv(x, channels), channels, skip=x)


def _finder(widths: tuple[int, int, int, int], deep: bool) -> keras.Model:
    """Any size that is a multiple of 32 in, a grid at 1/16 of it out."""
    pixels = keras.Input((None, None, 1))
    x = _conv(ops.space_to_depth(pixels, 4), widths[0], kernel=2)
    x = _conv(x, widths[1], stride=2)
    x = _block(x) if deep else _conv(x, widths[1])
    x = _block(_conv(x, widths[2], stride=2))
    context = _block(_conv(x, widths[3], stride=2))
    # Unlike a resize, depth-to-space holds no size, so the exported graph takes any frame.
    context = ops.depth_to_space(_conv(context, 4 * widths[2], kernel=1), 2)
    x = _conv(x + context, widths[2])
    rarely_a_plate = keras.initializers.Constant([-4, 0, 0, 0, 0, 0])
    grid = layers.Conv2D(len(GAINS), 1, bias_initializer=rarely_a_plate, dtype="float32")(x)
    return keras.Model(pixels, grid)


def build_locator() -> keras.Model:
    return _finder((16, 32, 48, 64), deep=False)


def build_refiner() -> keras.Model:
    return _finder((32, 48, 80, 96), deep=True)


def build_reader() -> keras.Model:
    """48x128 in; out come 2 rows of 32 columns, which CTC reads as one sequence."""
    pixels = keras.Input((None, None, 1))
    x = _conv(ops.space_to_depth(pixels, 2), 32)
    x = _block(_conv(x, 64, stride=2))
    x = _block(_conv(x, 112, stride=(2, 1)))
    x = _conv(x, 144, stride=(3, 1))
    x = _conv(_conv(x, 144, kernel=(1, 5)), 144, kernel=(3, 3), skip=x)
    x = _conv(x, 144, kernel=(1, 5), skip=x)
    x = layers.Dropout(0.1)(x)
    return keras.Model(pixels, layers.Conv2D(len(ALPHABET) + 1, 1, dtype="float32")(x))


def grid_loss(targets: Any, grid: Any) -> Any:
    """Focal loss on the score, and absolute error on the boxes of the cells at a plate."""
    is_plate = ops.cast(targets[..., 0] > 0.5, "float32")
    is_known = ops.cast(targets[..., 0] > -0.5, "float32")
    wrongness = grid[..., 0] * (1 - 2 * is_plate)
    focal = ops.sigmoid(wrongness) * ops.softplus(wrongness) * is_known
    errors = ops.abs(grid[..., 1:] / ops.array(GAINS[1:], "float32") - targets[..., 1:])
    box = ops.sum(errors * ops.array([0.5, 0.5, 2.0, 1.5, 2.0]), axis=-1) * is_plate
    return ops.sum(focal + box) / (ops.sum(is_plate) + 1)


def text_loss(classes: Any, logits: Any) -> Any:
    batch, rows, columns, count = ops.shape(logits)
    steps = ops.reshape(logits, (batch, rows * columns, count))
    loss = ctc_loss(ops.cast(classes, "int32"), steps)
    # Some labels are wrong and some samples illegible; the root keeps them from dominating.
    return 8 * (ops.sqrt(1 + loss / 4) - 1)


BUILDERS = {"locator": build_locator, "refiner": build_refiner, "reader": build_reader}
LOSSES = {"locator": grid_loss, "refiner": grid_loss, "reader": text_loss}
