"""The study's SIFT baseline, built like C2: the distance to each of some reference descriptors."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.types import Image

DESCRIPTOR_SIZE = 128


def describe(image: Image) -> np.ndarray:
    """A row for each keypoint. A blank picture has one row of zeros."""
    keypoints, descriptors = cv2.SIFT.create().detectAndCompute(image, None)
    return descriptors if keypoints else np.zeros((1, DESCRIPTOR_SIZE), np.float32)


def draw_references(
    sources: Sequence[np.ndarray], count: int, rng: np.random.Generator
) -> np.ndarray:
    return np.stack([rng.choice(sources[pick]) for pick in rng.integers(len(sources), size=count)])


def nearest_references(pictures: Sequence[np.ndarray], references: np.ndarray) -> np.ndarray:
    """(pictures, references): the Euclidean distance to the picture's nearest keypoint."""
    least = [
        ((found**2).sum(axis=1, keepdims=True) - 2 * found @ references.T).min(axis=0)
        for found in pictures
    ]
    return np.sqrt((least + (references**2).sum(axis=1)).clip(min=0))
