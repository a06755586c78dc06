"""Which patches a model keeps: random ones (HMAX), or DPHMAX's desirable ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from edge_lpr.errors import ImageError
from model_build.hmax.front_end import FrontEnd, Maps
from model_build.hmax.patches import Patch, planes

HMAX_SIZES = (4, 8, 12, 16)
FOUR_ORIENTATIONS = FrontEnd(orientations=4)
BAND_SIZES = (16, 16, 12, 12, 8, 8, 4, 4)


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to train. The defaults are HMAX, and `dphmax` turns on every change."""

    front_end: FrontEnd = FOUR_ORIENTATIONS
    patch_count: int = 400
    crop_background: bool = False
    band_sizes: tuple[int, ...] | None = None  # None draws any of HMAX_SIZES that fits
    variance_pool: int = 1  # patches drawn for each one that variance keeps
    class_pool: int = 1  # of those, how many for each one that class distance keeps
    span_orientations: bool = False
    svm_cost: float = 0.1

    def dphmax(self) -> "Recipe":
        return replace(
            self,
            front_end=replace(self.front_end, orientations=12),
            crop_background=True,
            band_sizes=BAND_SIZES,
            variance_pool=2,
            class_pool=4,
        )


def draw_candidates(
    sources: Sequence[Maps], recipe: Recipe, rng: np.random.Generator
) -> list[Patch]:
    """`class_pool` candidates for each patch wanted, spread evenly over bands and orientations."""
    orientations = [None] if recipe.span_orientations else range(recipe.front_end.orientations)
    slots = list(product(range(recipe.front_end.band_count), orientations))
    sides = np.array([[min(values.shape[1:]) for values in maps] for maps in sources])
    wanted: Counter[tuple[int, int | None, int]] = Counter()
    for slot in np.resize(rng.permutation(len(slots)), recipe.patch_count):
        band, orientation = slots[slot]
        sizes = _sizes(recipe, band, int(sides[:, band].max()))
        wanted[band, orientation, sizes[rng.integers(len(sizes))]] += recipe.class_pool
    candidates = []
    for (band, orientation, size), count in wanted.items():
        fitting = np.flatnonzero(sides[:, band] >= size)
        picks = rng.choice(fitting, count * recipe.variance_pool)
        drawn = _cut(sources, picks, band, orientation, size, rng)
        candidates += most_varied(drawn, count)
    return candidates


def most_varied(patches: Sequence[Patch], count: int) -> list[Patch]:
    variances = np.var([patch.values for patch in patches], axis=(2, 3)).mean(axis=1)
    return [patches[index] for index in np.argsort(-variances, kind="stable")[:count]]


def most_discriminative(
    candidates: Sequence[Patch], features: np.ndarray, labels: np.ndarray, one_in: int
) -> np.ndarray:
    """The indices of the best of each band and orientation, given the training pictures' C2."""
    ratios = class_distance_ratios(features, labels)
    slots = defaultdict(list)
    for index in np.argsort(ratios, kind="stable"):
        slots[candidates[index].band, candidates[index].orientation].append(index)
    return np.sort(np.concatenate([best[: len(best) // one_in] for best in slots.values()]))


def class_distance_ratios(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each feature, its mean difference within a class over that between classes."""
    classes, counts = np.unique(labels, return_counts=True)
    same = sum(_pair_differences(features[labels == label]) for label in classes)
    different = _pair_differences(features) - same
    same_pairs = (counts * (counts - 1)).sum() / 2
    different_pairs = len(labels) * (len(labels) - 1) / 2 - same_pairs
    ratios = np.full(features.shape[1], np.inf)  # a constant feature comes last
    return np.divide(
        same / same_pairs, different / different_pairs, out=ratios, where=different > 1e-9
    )


def _pair_differences(features: np.ndarray) -> np.ndarray:
    """Sum |a - b| over all pairs of rows, from each value's rank and without forming the pairs."""
    count = len(features)
    return (2.0 * np.arange(count) - count + 1) @ np.sort(features, axis=0)


def _sizes(recipe: Recipe, band: int, side: int) -> list[int]:
    offered = recipe.band_sizes[band : band + 1] if recipe.band_sizes else HMAX_SIZES
    if min(offered) > side:
        raise ImageError(f"the pictures are too small for patches of band {band + 1}")
    return [size for size in offered if size <= side]


def _cut(
    sources: Sequence[Maps],
    picks: np.ndarray,
    band: int,
    orientation: int | None,
    size: int,
    rng: np.random.Generator,
) -> list[Patch]:
    corners = rng.integers(np.array([sources[pick][band].shape[1:] for pick in picks]) - size + 1)
    return [
        Patch(
            band,
            orientation,
            sources[pick][band][planes(orientation), row : row + size, column : column + size],
            (pick, row, column),
        )
        for pick, (row, column) in zip(picks.tolist(), corners.tolist(), strict=True)
    ]
