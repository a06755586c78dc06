"""Signs, logos and captions: the things that get mistaken for plates."""

from random import Random

import cv2
import numpy as np

from edge_lpr.types import Image
from model_build.render import texts
from model_build.render.fonts import line, sign_fonts
from model_build.render.plates import stamp


def random_lettering(rng: Random) -> Image:
    """A mask of one line of words, or of a camera's caption."""
    if rng.random() < 0.35:
        text = texts.caption_text(rng)
    else:
        text = " ".join(texts.word(rng) for _ in range(rng.choice((1, 1, 2))))
        text = text if rng.random() < 0.65 else text.title()
    return line(text, rng.choice(sign_fonts()), rng.choice((0, 1, 3)), rng.randint(2, 10))


def random_sign(rng: Random) -> Image:
    """A board with up to three lines of lettering, or a speed limit."""
    ground, ink = rng.randint(150, 255), rng.randint(0, 90)
    if rng.random() < 0.5:
        ground, ink = ink, ground
    if rng.random() < 0.15:
        board = np.full((64, 64), ground, np.uint8)
        cv2.circle(board, (32, 32), 28, (ground + ink) // 2, 6)
        number = line(str(rng.randrange(10, 130, 5)), rng.choice(sign_fonts()), 2)
        stamp(board, number, (0.22, 0.3, 0.78, 0.7), ink)
        return board
    masks = [random_lettering(rng) for _ in range(rng.choice((1, 1, 2, 2, 3)))]
    widest, rows = max(mask.shape[1] for mask in masks), len(masks)
    margin = rng.uniform(0.04, 0.2)
    board = np.full((int(rows * 28 / (1 - 2 * margin)), widest // 2 + 12), ground, np.uint8)
    if rng.random() < 0.5:
        cv2.rectangle(board, (1, 1), (board.shape[1] - 2, board.shape[0] - 2), ink, 2)
    step = (1 - 2 * margin) / rows
    for index, mask in enumerate(masks):
        half, top = 0.45 * mask.shape[1] / widest, margin + (index + 0.1) * step
        stamp(board, mask, (0.5 - half, top, 0.5 + half, top + 0.8 * step), ink)
    return board
