"""Drawn pictures of wheels, houses and ladders, at random places on a cluttered ground."""

import cv2
import numpy as np

KINDS = ("house", "ladder", "wheel")


def draw(kind, seed, size=(168, 140)):
    """`kind` may also be "background", which is the ground alone."""
    rng = np.random.default_rng([seed, *kind.encode()])
    ground = cv2.resize(rng.uniform(130, 220, (4, 5)), size, interpolation=cv2.INTER_CUBIC)
    for x, y in rng.integers(size, size=(6, 2)).tolist():
        end = (x + int(rng.integers(-25, 25)), y + int(rng.integers(-25, 25)))
        cv2.line(ground, (x, y), end, rng.uniform(110, 240), 2)
    centre = np.array(size) / 2 + rng.uniform(-14, 14, 2)
    radius, ink = rng.uniform(34, 46), rng.uniform(10, 70)
    for stroke in _strokes(kind):
        points = (centre + radius * np.array(stroke)).astype(np.int32)
        cv2.polylines(ground, [points], False, ink, 4)
    noisy = cv2.GaussianBlur(ground, (0, 0), 0.8) + rng.normal(0, 3, ground.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def write_classes(folder, kinds, seeds):
    for kind in kinds:
        (folder / kind).mkdir(parents=True)
        for seed in seeds:
            cv2.imwrite(str(folder / kind / f"{seed}.png"), draw(kind, seed))
    return folder


def _strokes(kind):
    rim = [(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 25)]
    return {
        "wheel": [rim, *([rim[at], rim[at + 12]] for at in (1, 5, 9))],
        "house": [[(-1, 0), (0, -1), (1, 0), (-1, 0), (-1, 1), (1, 1), (1, 0)]],
        "ladder": [
            *([(x, -1), (x, 1)] for x in (-0.5, 0.5)),
            *([(-0.5, y), (0.5, y)] for y in (-0.75, -0.25, 0.25, 0.75)),
        ],
        "background": [],
    }[kind]
