"""Trains and tests on many splits of one set of pictures, computing each picture's C1 once.

What is shared between splits (C1, the crop, the distance to a patch) depends on one picture
alone. Patches, betas and the SVM come from a split's training rows only.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from edge_lpr.types import Image
from edge_lpr.vision.hmax import Hmax
from model_build.hmax import sift
from model_build.hmax.background import eliminate_background
from model_build.hmax.export import save_classifier
from model_build.hmax.folders import Classes
from model_build.hmax.front_end import FrontEnd, Maps, by_shape
from model_build.hmax.patches import c2, nearest_distances
from model_build.hmax.selection import Recipe, draw_candidates
from model_build.hmax.training import Trained, fit, fit_svm

ALL_ORIENTATIONS = 12


@dataclass(frozen=True, slots=True, eq=False)
class Split:
    train: np.ndarray
    test: np.ndarray
    seed: tuple[int, ...]


def random_split(labels: np.ndarray, size: int, seed: tuple[int, ...]) -> Split:
    """`size` pictures of each class to train on, and the rest to test on."""
    rng = np.random.default_rng(seed)
    rows = [rng.permutation(np.flatnonzero(labels == label))[:size] for label in np.unique(labels)]
    train = np.concatenate(rows)
    return Split(train, np.setdiff1d(np.arange(len(labels)), train), (*seed, 1))


class Experiment:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._maps: dict[tuple[FrontEnd, bool], list[Maps]] = {}

    def hmax(self, recipe: Recipe, splits: Sequence[Split]) -> Iterator[tuple[Trained, float]]:
        """Each split's model, and its accuracy in float."""
        sources = self._c1(recipe.front_end, recipe.crop_background)
        drawn = [
            draw_candidates(
                [sources[row] for row in split.train], recipe, np.random.default_rng(split.seed)
            )
            for split in splits
        ]
        # One pass for all splits, since laying out a picture's windows costs more than a patch.
        everything = [patch for candidates in drawn for patch in candidates]
        columns = np.hsplit(nearest_distances(self._c1(recipe.front_end), everything), len(splits))
        for split, candidates, distances in zip(splits, drawn, columns, strict=True):
            model = fit(candidates, distances[split.train], self._labels(split.train), recipe)
            features = c2(distances[split.test][:, model.chosen], model.dictionary.betas)
            yield model, self._accuracy(model.linear.margins(features).argmax(axis=1), split)

    def int8(self, model: Trained, split: Split) -> float:
        """The accuracy of the exported file, through the device's own code."""
        names = self._classes.names
        with TemporaryDirectory() as folder:
            path = Path(folder) / "model.tflite"
            save_classifier(path, model.dictionary, model.linear, names)
            runtime = Hmax(path)
        images = [self._classes.images[row] for row in split.test]
        predicted = np.empty(len(images), int)
        for index in by_shape(images):
            predicted[index] = names.index(runtime.classify(images[index]).label)
        return self._accuracy(predicted, split)

    def sift(self, recipe: Recipe, split: Split) -> float:
        sources = [self._keypoints[row] for row in split.train]
        rng = np.random.default_rng(split.seed)
        references = sift.draw_references(sources, recipe.patch_count, rng)
        features = sift.nearest_references(self._keypoints, references)
        linear = fit_svm(features[split.train], self._labels(split.train), recipe.svm_cost)
        return self._accuracy(linear.margins(features[split.test]).argmax(axis=1), split)

    @cached_property
    def _keypoints(self) -> list[np.ndarray]:
        return [sift.describe(image) for image in self._classes.images]

    @cached_property
    def _crops(self) -> list[Image]:
        return [eliminate_background(image) for image in self._classes.images]

    def _c1(self, front_end: FrontEnd, cropped: bool = False) -> list[Maps]:
        full = replace(front_end, orientations=ALL_ORIENTATIONS)  # HMAX's 4 are among the 12
        if (full, cropped) not in self._maps:
            images = self._crops if cropped else self._classes.images
            self._maps[full, cropped] = full.c1_of_all(images)
        step = ALL_ORIENTATIONS // front_end.orientations
        return [[band[::step] for band in maps] for maps in self._maps[full, cropped]]

    def _labels(self, rows: np.ndarray) -> np.ndarray:
        return self._classes.labels[rows]

    def _accuracy(self, predicted: np.ndarray, split: Split) -> float:
        return float(np.mean(predicted == self._labels(split.test)))
