"""The network's sizes, its connection table and its first weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import prod
from typing import NamedTuple

import numpy as np

from edge_lpr.errors import SettingError
from edge_lpr.text import ALPHABET as PLATE_CHARACTERS

ALPHABET = "0123456789ABCDEFGHJKLMNPQRSTUVWXY"
MAPS = (5, 12, 60)
# A row for each C2 map and a column for each C1 map; x is a link.
TABLE = (
    "00xxx", "x0x0x", "0xxxx", "x0x0x", "xxxx0", "0xxxx",
    "00xxx", "00xxx", "0xxxx", "00xxx", "0xxxx", "xxxxx",
)  # fmt: skip
PATTERNS = ("xxx00", "0xxx0", "00xxx", "x0x0x", "xxxx0", "0xxxx")
INITIALISATIONS = ("gaussian", "nguyen-widrow", "fan-in", "uniform")
SIGMA = 0.05


class Kernel(NamedTuple):
    height: int
    width: int
    stride: int  # a stride of 2 is the subsampling, fused into the convolution


KERNELS = (Kernel(4, 4, 2), Kernel(4, 3, 2), Kernel(4, 2, 1), Kernel(1, 1, 1))

# For each layer, a kernel (height, width, maps in, maps out) and then its biases.
Weights = list[np.ndarray]


@dataclass(frozen=True, slots=True)
class Architecture:
    maps: tuple[int, int, int] = MAPS
    alphabet: str = ALPHABET
    table: Sequence[str] = TABLE

    def __post_init__(self) -> None:
        if min(self.maps) < 1:
            raise SettingError(f"each layer needs at least one map, not {self.name}")
        distinct = len(set(self.alphabet)) == len(self.alphabet) >= 2
        if not distinct or not set(self.alphabet) <= set(PLATE_CHARACTERS):
            raise SettingError(
                f"an alphabet is two or more of A-Z and 0-9, each once, not {self.alphabet!r}"
            )

    @property
    def name(self) -> str:
        return "-".join(map(str, self.maps))

    def links(self) -> np.ndarray:
        """Which C1 maps (columns) feed each C2 map (rows).

        The table repeats to fit other sizes, and its last row stays last.
        """
        first, second, _ = self.maps
        rows = [*islice(cycle(self.table[:-1]), second - 1), self.table[-1]]
        links = np.array([[mark == "x" for mark in islice(cycle(row), first)] for row in rows])
        links[~links.any(axis=1)] = True
        return links

    def masks(self) -> Weights:
        """1 for each weight that exists, and 0 for an absent link."""
        sizes = (1, *self.maps, len(self.alphabet))
        masks: Weights = []
        for kernel, inputs, outputs in zip(KERNELS, sizes, sizes[1:], strict=False):
            masks += [np.ones((*kernel[:2], inputs, outputs), "f"), np.ones(outputs, "f")]
        masks[2] *= self.links().T
        return masks


def parse_maps(text: str) -> tuple[int, int, int]:
    try:
        first, second, third = map(int, text.split("-"))
    except ValueError:
        raise SettingError(f"maps are three numbers such as 5-12-60, not {text!r}") from None
    return first, second, third


def first_weights(masks: Weights, method: str, seed: int) -> Weights:
    """The same seed and shapes give the same draws, whichever links the masks leave out."""
    rng = np.random.default_rng(seed)
    weights: Weights = []
    for mask, bias_mask in zip(masks[::2], masks[1::2], strict=True):
        kernel, bias = _draw(mask, method, rng)
        weights += [(kernel * mask).astype("f"), (bias * bias_mask).astype("f")]
    return weights


def _draw(mask: np.ndarray, method: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    outputs = mask.shape[-1]
    if method == "gaussian":
        return rng.normal(0, SIGMA, mask.shape), rng.normal(0, SIGMA, mask.shape[-1:])
    kernel, bias = rng.uniform(-1, 1, mask.shape) * mask, rng.uniform(-1, 1, outputs)
    fan_in = np.maximum(mask.sum(axis=(0, 1, 2)), 1)
    if method == "nguyen-widrow":
        length = 0.7 * np.count_nonzero(mask.any(axis=(0, 1, 2))) ** (1 / fan_in)
        norms = np.linalg.norm(kernel.reshape(prod(mask.shape[:3]), outputs), axis=0)
        return kernel * length / np.maximum(norms, 1e-9), bias * length
    limit = {"fan-in": 2.4 / fan_in, "uniform": SIGMA}[method]  # 2.4 is from LeCun et al. (1998)
    return kernel * limit, bias * limit
