"""From C1 and labels to a patch dictionary with a linear SVM on top."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.svm import LinearSVC

from edge_lpr.types import Image
from model_build.hmax.background import eliminate_background
from model_build.hmax.front_end import FrontEnd, Maps
from model_build.hmax.patches import Patch, c2, nearest_distances
from model_build.hmax.selection import Recipe, draw_candidates, most_discriminative

# Every picture holds a flat patch. These keep its feature, which then hardly varies, from being
# stretched until it is all int8 rounding.
LEAST_MEAN_DISTANCE = 1e-3  # for each value of a patch
LEAST_DEVIATION = 0.02


@dataclass(frozen=True, slots=True, eq=False)
class Dictionary:
    front_end: FrontEnd
    patches: Sequence[Patch]
    betas: np.ndarray

    def features(self, pictures: Sequence[Maps]) -> np.ndarray:
        return c2(nearest_distances(pictures, self.patches), self.betas)


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    """One margin for each class. With two classes, each is the other's negative."""

    weights: np.ndarray  # (classes, features)
    biases: np.ndarray

    def margins(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights.T + self.biases


@dataclass(frozen=True, slots=True, eq=False)
class Trained:
    dictionary: Dictionary
    linear: Linear
    chosen: np.ndarray  # which of the candidates the dictionary holds


def patch_sources(images: Sequence[Image], recipe: Recipe) -> Sequence[Image]:
    """The pictures that patches are cut from. The SVM always learns from whole ones."""
    return [eliminate_background(image) for image in images] if recipe.crop_background else images


def train(
    images: Sequence[Image],
    labels: np.ndarray,
    recipe: Recipe,
    seed: int = 0,
    sources: Sequence[Image] | None = None,
) -> Trained:
    """`labels` number the classes from 0. Patches are cut from `sources`, if they are given."""
    pictures = recipe.front_end.c1_of_all(images)
    sources = sources or patch_sources(images, recipe)
    source_maps = pictures if sources is images else recipe.front_end.c1_of_all(sources)
    candidates = draw_candidates(source_maps, recipe, np.random.default_rng(seed))
    return fit(candidates, nearest_distances(pictures, candidates), labels, recipe)


def fit(
    candidates: Sequence[Patch], distances: np.ndarray, labels: np.ndarray, recipe: Recipe
) -> Trained:
    """Choose among the candidates and fit the SVM, given the training pictures' distances."""
    distances = _without_self_matches(candidates, distances, labels)
    least = LEAST_MEAN_DISTANCE * np.array([patch.values.size for patch in candidates])
    betas = 1 / np.maximum(distances.mean(axis=0), least, dtype=np.float32)
    features = c2(distances, betas)
    chosen = most_discriminative(candidates, features, labels, recipe.class_pool)
    dictionary = Dictionary(recipe.front_end, [candidates[i] for i in chosen], betas[chosen])
    return Trained(dictionary, fit_svm(features[:, chosen], labels, recipe.svm_cost), chosen)


def _without_self_matches(
    candidates: Sequence[Patch], distances: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """A patch matches its own source as no new picture will, so that gets its class's median."""
    sources = np.array([patch.origin[0] for patch in candidates])
    result = distances.copy()
    for label in np.unique(labels):
        own = np.flatnonzero(labels[sources] == label)
        result[sources[own], own] = np.median(distances[np.ix_(labels == label, own)], axis=0)
    return result


def fit_svm(features: np.ndarray, labels: np.ndarray, cost: float) -> Linear:
    """A linear SVM on standardised features, with the standardising folded into its weights."""
    means, deviations = features.mean(axis=0), features.std(axis=0).clip(min=LEAST_DEVIATION)
    svm = LinearSVC(C=cost, class_weight="balanced", max_iter=10_000, random_state=0)
    svm.fit((features - means) / deviations, labels)
    weights = svm.coef_ / deviations
    biases = svm.intercept_ - weights @ means
    if len(weights) == 1:
        return Linear(np.vstack([-weights, weights]), np.hstack([-biases, biases]))
    return Linear(weights, biases)
