"""Patches of C1, and how near a picture comes to each: the distance inside S2 and C2."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_lpr.errors import ImageError
from model_build.hmax.front_end import Maps


@dataclass(frozen=True, slots=True, eq=False)
class Patch:
    band: int
    orientation: int | None  # None spans them all, as Serre's patches do
    values: np.ndarray  # (1 or all orientations, size, size)
    origin: tuple[int, int, int] = (0, 0, 0)  # the source picture's index; C1 row and column

    @property
    def size(self) -> int:
        return self.values.shape[-1]


def planes(orientation: int | None) -> slice:
    """The part of a band's C1 that a patch is cut from and matched in."""
    return slice(None) if orientation is None else slice(orientation, orientation + 1)


def nearest_distances(pictures: Sequence[Maps], patches: Sequence[Patch]) -> np.ndarray:
    """(pictures, patches): the least squared distance, over all positions in the patch's band."""
    groups = defaultdict(list)
    for index, patch in enumerate(patches):
        groups[patch.band, patch.orientation, patch.size].append(index)
    distances = np.empty((len(patches), len(pictures)), np.float32)
    for (band, orientation, size), members in groups.items():
        flat = np.stack([patches[index].values.ravel() for index in members])
        # |x - p|^2 = |p|^2 + (-2p, 1) . (x, |x|^2), which is one matrix product for all pairs.
        weights = np.vstack([-2 * flat.T, np.ones(len(flat), np.float32)])
        least = [
            (_windows(maps[band][planes(orientation)], size).T @ weights).min(axis=0)
            for maps in pictures
        ]
        distances[members] = (least + (flat**2).sum(axis=1)).T
    return distances.T.clip(min=0)


def c2(distances: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """The best S2 response. The exponential falls, so it is taken of the least distance only."""
    return np.exp(-betas * distances)


def _windows(values: np.ndarray, size: int) -> np.ndarray:
    """A column for each position: the window's values, then their sum of squares."""
    if min(values.shape[1:]) < size:
        raise ImageError(f"the picture is too small for a patch of {size}x{size} C1 cells")
    view = sliding_window_view(values, (size, size), axis=(1, 2)).transpose(0, 3, 4, 1, 2)
    columns = np.empty((len(values) * size**2 + 1, view.shape[3] * view.shape[4]), np.float32)
    columns[:-1].reshape(view.shape)[:] = view
    columns[-1] = np.einsum("ij,ij->j", columns[:-1], columns[:-1])
    return columns
