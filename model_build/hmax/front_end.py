"""S1 and C1 in float: Gabor responses, pooled over size and position."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from edge_lpr.errors import ImageError
from edge_lpr.types import Image
from edge_lpr.vision.hmax import equalised

ASPECT_RATIO = 0.3
ENERGY_FLOOR = 0.01  # keeps noise in black areas from counting as edges
BLOCK = 4  # a band shrinks every `cell` pixels to this many

Maps: TypeAlias = list[np.ndarray]  # C1: one (orientations, rows, columns) array for each band


class Gabor(NamedTuple):
    size: int
    sigma: float
    wavelength: float

    def kernels(self, orientations: int, window: int) -> np.ndarray:
        """One filter for each orientation, centred in a square of `window` pixels."""
        y, x = np.indices((window, window)) - window // 2
        angle = np.pi * np.arange(orientations)[:, None, None] / orientations
        u = x * np.cos(angle) - y * np.sin(angle)
        v = x * np.sin(angle) + y * np.cos(angle)
        envelope = np.exp(-(u**2 + (ASPECT_RATIO * v) ** 2) / (2 * self.sigma**2))
        wave = envelope * np.cos(2 * np.pi * u / self.wavelength)
        inside = np.hypot(x, y) <= self.size / 2
        wave = (wave - wave[:, inside].mean(axis=1)[:, None, None]) * inside
        return wave / np.linalg.norm(wave, axis=(1, 2), keepdims=True)

    def scaled(self, factor: float) -> "Gabor":
        odd_size = int(self.size * factor) // 2 * 2 + 1
        return Gabor(odd_size, self.sigma * factor, self.wavelength * factor)


class Band(NamedTuple):
    gabors: tuple[Gabor, Gabor]
    stride: int  # of the pooling window, which is twice as wide
    cell: int = BLOCK

    @property
    def window(self) -> int:
        """Holds the larger filter, and overhangs a pixel by whole blocks."""
        return BLOCK * -(-(self.gabors[1].size - 1) // BLOCK) + 1

    def filters(self, orientations: int) -> np.ndarray:
        """(2, orientations, window, window), over their size: S1 divides by a root mean square."""
        return np.stack([g.kernels(orientations, self.window) / g.size for g in self.gabors])

    def averages(self) -> np.ndarray:
        """(2, window, window): the mean over each filter's square."""
        return np.stack(
            [
                np.pad(np.full((g.size, g.size), g.size**-2.0), (self.window - g.size) // 2)
                for g in self.gabors
            ]
        )

    def shrinker(self) -> np.ndarray:
        """(BLOCK, cell): how many quarters of each pixel of a cell fall in each shrunk pixel."""
        return np.eye(self.cell).repeat(BLOCK, axis=0).reshape(BLOCK, self.cell, -1).sum(axis=1)


PAPER_BANDS = (
    Band((Gabor(7, 2.8, 3.5), Gabor(9, 3.6, 4.6)), 4),
    Band((Gabor(11, 4.5, 5.6), Gabor(13, 5.4, 6.8)), 5),
    Band((Gabor(15, 6.3, 7.9), Gabor(17, 7.3, 9.1)), 6),
    Band((Gabor(19, 8.2, 10.3), Gabor(21, 9.2, 11.5)), 7),
    Band((Gabor(23, 10.2, 12.7), Gabor(25, 11.3, 14.1)), 8),
    Band((Gabor(27, 12.3, 15.4), Gabor(29, 13.4, 16.8)), 9),
    Band((Gabor(31, 14.6, 18.2), Gabor(33, 15.8, 19.7)), 10),
    Band((Gabor(35, 17.0, 21.2), Gabor(37, 18.2, 22.8)), 11),
)


def _shrunk(band: Band) -> Band:
    small, large = (gabor.scaled(BLOCK / band.stride) for gabor in band.gabors)
    return Band((small, large), BLOCK, cell=band.stride)


# The same bands on an image pyramid: the picture shrinks where the paper's filters grow.
PYRAMID_BANDS = tuple(_shrunk(band) for band in PAPER_BANDS)


@dataclass(frozen=True, slots=True)
class FrontEnd:
    """The pyramid, which the int8 graph computes, or the paper's full-size filters.

    The pyramid's filters stay inside the picture. The paper's S1 is as large as the picture,
    for which its borders are mirrored.
    """

    pyramid: bool = True
    orientations: int = 12
    band_count: int = len(PAPER_BANDS)
    equalise: bool = True  # even out local contrast first
    zero_grey: int = 0  # the grey level that has no energy
    places: bool = False  # for pictures of one shape: C1 gains planes that say where each cell is

    @property
    def bands(self) -> tuple[Band, ...]:
        return (PYRAMID_BANDS if self.pyramid else PAPER_BANDS)[: self.band_count]

    def s1(self, image: Image, band: Band) -> np.ndarray:
        """(2, orientations, rows, columns) for a grey picture."""
        pixels = (image.astype(np.float32) - self.zero_grey) / 255
        if self.pyramid:
            pixels = _shrink(pixels, band)
        else:
            pixels = np.pad(pixels, band.window // 2, mode="symmetric")
        rows, columns = (side - band.window + 1 for side in pixels.shape)
        if min(rows, columns) < 2 * band.stride:
            raise ImageError(f"{image.shape[1]}x{image.shape[0]} pixels is too small for HMAX")
        shape = tuple(cv2.getOptimalDFTSize(side) for side in pixels.shape)
        filters, averages = _spectra(band, self.orientations, shape)
        response = np.fft.irfft2(np.fft.rfft2(pixels, shape) * filters, shape)
        energy = np.fft.irfft2(np.fft.rfft2(pixels**2, shape) * averages, shape)
        gain = 1 / np.sqrt(energy[:, None, :rows, :columns] + ENERGY_FLOOR)
        return np.abs(response[..., :rows, :columns]) * gain

    def c1(self, image: Image) -> Maps:
        image = equalised(image) if self.equalise else image
        maps = [_pool(self.s1(image, band).max(axis=0), band.stride) for band in self.bands]
        if self.places:
            return [np.vstack([each, place_planes(*each.shape[1:])]) for each in maps]
        return maps

    def c1_of_all(self, images: Sequence[Image]) -> list[Maps]:
        maps = {index: self.c1(images[index]) for index in by_shape(images)}
        return [maps[index] for index in range(len(images))]


def place_planes(rows: int, columns: int) -> np.ndarray:
    """Row and column, from 0 to 1. A patch that spans them matches best near where it was cut."""
    down, across = (np.linspace(0, 1, side, dtype=np.float32) for side in (rows, columns))
    return np.stack(np.meshgrid(down, across, indexing="ij"))


def by_shape(images: Sequence[Image]) -> list[int]:
    """An order that keeps like shapes together, since each new shape has a set-up cost."""
    return sorted(range(len(images)), key=lambda index: images[index].shape)


def _shrink(pixels: np.ndarray, band: Band) -> np.ndarray:
    """The area average of whole cells. What is left over at the bottom and right is dropped."""
    rows, columns = (side // band.cell for side in pixels.shape)
    whole = pixels[: rows * band.cell, : columns * band.cell]
    if not whole.size:
        return whole
    return cv2.resize(whole, (columns * BLOCK, rows * BLOCK), interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=16)
def _spectra(band: Band, orientations: int, shape: tuple[int, ...]) -> list[np.ndarray]:
    kernels = band.filters(orientations), band.averages()
    return [np.fft.rfft2(kernel.astype(np.float32), shape).conj() for kernel in kernels]


def _pool(values: np.ndarray, stride: int) -> np.ndarray:
    for _ in ("rows", "columns"):
        count = values.shape[1] // stride
        cells = values[:, : count * stride].reshape(len(values), count, stride, -1).max(axis=2)
        values = np.maximum(cells[:, :-1], cells[:, 1:]).swapaxes(1, 2).copy()
    return values.astype(np.float32, copy=False)
