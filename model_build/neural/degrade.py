"""What weather, light and cheap cameras do to a picture."""

from math import cos, exp, sin
from random import Random

import cv2
import numpy as np

from edge_lpr.types import Image

_NOISE = np.random.default_rng(0).normal(0, 32, (1024, 1024)).astype(np.float32)
_SHADES = np.linspace(0, 1, 256, dtype=np.float32)


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def expose(rng: Random, image: Image, darkest: float) -> Image:
    """Another exposure, from a share `darkest` of the full range up to blown highlights."""
    gain = log_uniform(rng, darkest, 1) if rng.random() < 0.3 else rng.uniform(0.75, 1.3)
    floor = rng.uniform(-0.08, max(1 - gain, 0) * rng.random() ** 2 + 0.04)
    curve = _SHADES ** exp(rng.gauss(0, 0.3)) * (255 * gain) + 255 * floor
    return cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))


def shade(rng: Random, image: Image) -> Image:
    """Uneven light, or the hard shadow of a bumper."""
    height, width = image.shape
    if rng.random() < 0.5:
        light = np.frombuffer(rng.randbytes(12), np.uint8).reshape(3, 4) // 3 * 2 + 85
    else:
        light = np.full((16, 32), 255, np.uint8)
        edge = rng.randint(2, 11)
        corners = [(0, 0), (32, 0), (32, edge + rng.randint(-4, 4)), (rng.choice((0, 0, 16)), edge)]
        cv2.fillConvexPoly(light, np.array(corners), rng.randint(70, 180))
    return cv2.multiply(image, cv2.resize(light, (width, height)), scale=1 / 235)


def soil(rng: Random, image: Image) -> Image:
    """Specks and scratches, each too small to hide a character."""
    height, width = image.shape
    marked = image.copy()
    for _ in range(rng.randint(1, 5)):
        x, y = rng.randrange(width), rng.randrange(height)
        if rng.random() < 0.7:
            cv2.circle(marked, (x, y), rng.randint(1, 3), rng.randrange(256), -1)
        else:
            end = (x + rng.randint(-60, 60), y + rng.randint(-10, 10))
            cv2.line(marked, (x, y), end, rng.randrange(256))
    strength = rng.uniform(0.4, 1)
    return cv2.addWeighted(marked, strength, image, 1 - strength, 0)


def smear(rng: Random, image: Image, longest: float) -> Image:
    """Motion blur, in any direction."""
    angle, half = rng.uniform(0, np.pi), rng.uniform(1, longest / 2)
    reach = int(half + 0.5)
    dx, dy = round(half * cos(angle)), round(half * sin(angle))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, (reach - dx, reach - dy), (reach + dx, reach + dy), 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def bleed(rng: Random, image: Image) -> Image:
    """Bright parts spread, as under infrared light or headlamps; or dark ones do."""
    spread = cv2.dilate if rng.random() < 0.6 else cv2.erode
    strength = rng.uniform(0.3, 0.8)
    return cv2.addWeighted(
        spread(image, np.ones((3, 3), np.uint8)), strength, image, 1 - strength, 0
    )


def compress(rng: Random, image: Image) -> Image:
    _, data = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 92)))
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))


def record(rng: Random, image: Image, size: tuple[int, int], noise: float) -> Image:
    """The picture as a sensor of `size` would save it, with noise up to a share of contrast."""
    height, width = image.shape
    if size != (width, height):
        softness = rng.uniform(0.2, 0.5)
        sigma_x, sigma_y = softness * width / size[0], softness * height / size[1]
        image = cv2.resize(cv2.GaussianBlur(image, (0, 0), sigma_x, sigmaY=sigma_y), size)
    if rng.random() < 0.6:
        x, y = rng.randrange(700), rng.randrange(700)
        amount = noise * rng.random() ** 2 * (cv2.meanStdDev(image)[1].item() + 4) / 32
        grain = _NOISE[y : y + size[1], x : x + size[0]]
        image = cv2.addWeighted(image, 1, grain, amount, 0, dtype=cv2.CV_8U)
    if rng.random() < 0.15:  # cameras sharpen
        image = cv2.addWeighted(image, 2, cv2.blur(image, (3, 3)), -1, 0)
    if rng.random() < 0.3:
        image = compress(rng, image)
    return image if size == (width, height) else cv2.resize(image, (width, height))
