"""Reads a located plate, and looks again from other margins only when it is unsure."""

from collections import defaultdict
from math import prod
from typing import NamedTuple

import cv2
import numpy as np

from edge_lpr.similar import zero_for_o
from edge_lpr.types import Box, Image
from edge_lpr.vision.neural.ctc import decode
from edge_lpr.vision.neural.inputs import plate_view, standardised
from edge_lpr.vision.stages import Candidate, Choices, Reading, Trace
from edge_lpr.vision.tflite import ModelFolder


class View(NamedTuple):
    margins: tuple[float, float]  # shares of the box's width and height
    levelling: float  # how much of the tilt is taken out
    enough: float  # no more looks, if all so far agree and are this sure


VIEWS = (
    View((0.05, 0.1), 1.0, 0.97),
    View((0.09, 0.18), 0.5, 0.9),
    View((0.02, 0.02), 1.0, 0.7),
    View((0.07, 0.06), 1.0, 0.7),
    View((0.03, 0.15), 0.75, 0.0),
)
CROP_MARGINS = (0.03, 0.07)  # what a cropped plate is taken to have already
HOPELESS = 0.03  # more looks do not save a first one this unsure


class NeuralReader:
    def __init__(self, models: ModelFolder) -> None:
        self._model = models.load("reader")
        self._alphabet = self._model.metadata["alphabet"]
        self._size = tuple(self._model.metadata["input_size"])
        # Each int8 level's exponential, looked up by the level's bits.
        levels = np.arange(256, dtype=np.uint8).view(np.int8)
        self._exp = np.exp(self._model.dequantize(levels).astype(np.float64))

    def read(
        self, frame: Image, candidate: Candidate, trace: Trace | None = None
    ) -> Reading | None:
        looks: list[list[Choices]] = []
        is_crop = candidate.box == Box.whole(frame)
        has_x, has_y = CROP_MARGINS if is_crop else (0, 0)
        for (margin_x, margin_y), levelling, enough in VIEWS:
            margins = (margin_x - has_x, margin_y - has_y)
            view = plate_view(frame, candidate.box, candidate.tilt * levelling, margins, self._size)
            looks.append(self.read_levels(standardised(view)))
            if trace:
                text = likeliest_text(looks[-1]) or "nothing"
                trace(f"read: {text} {certainty(looks[-1]):.2f}", view)
            if _is_settled(looks, enough):
                break
        characters = looks[0] if len(looks) == 1 else vote(looks)
        return Reading(characters, candidate.box) if characters else None

    def read_levels(self, view: np.ndarray) -> list[Choices]:
        """One look, at a view that is already standardised."""
        levels = self._model.run(view[None, :, :, None])
        odds = cv2.LUT(levels.reshape(-1, levels.shape[-1]).view(np.uint8), self._exp)
        return decode(odds / odds.sum(axis=1, keepdims=True), self._alphabet)


def _is_settled(looks: list[list[Choices]], enough: float) -> bool:
    if len(looks) == 1:
        return not HOPELESS < certainty(looks[0]) < enough
    texts = {zero_for_o(likeliest_text(look)) for look in looks}
    return len(texts) == 1 and min(map(certainty, looks)) >= enough


def likeliest_text(characters: list[Choices]) -> str:
    return "".join([choices[0][0] for choices in characters])


def _top(choices: Choices) -> float:
    if choices[0][0] in ("O", "0"):
        return sum(share for character, share in choices if character in ("O", "0"))
    return choices[0][1]


def certainty(characters: list[Choices]) -> float:
    return prod(map(_top, characters))


def vote(looks: list[list[Choices]]) -> list[Choices]:
    """Average the looks that found the favoured number of characters. The rest lower the result."""
    by_length: dict[int, list[tuple[float, list[Choices]]]] = defaultdict(list)
    for look in looks:
        present = [choices for choices in look if choices[0][0]]
        # How sure the look is that it saw neither too few characters nor too many.
        weight = prod(abs(bool(choices[0][0]) - dict(choices).get("", 0)) for choices in look)
        by_length[len(present)].append((weight, present))
    agreeing = max(by_length.values(), key=lambda group: sum(weight for weight, _ in group))
    support = sum(weight for weight, _ in agreeing)
    characters: list[Choices] = []
    for position in zip(*(present for _, present in agreeing), strict=True):
        shares: dict[str, float] = defaultdict(float)
        for (weight, _), choices in zip(agreeing, position, strict=True):
            seen = 1 - dict(choices).get("", 0)
            for character, share in choices:
                if character:
                    shares[character] += share / seen * weight / support
        characters.append(sorted(shares.items(), key=lambda choice: -choice[1]))
    # The doubt about the length stands as one more position that is probably empty.
    return [*characters, [("", support / len(looks))]] if characters else []
