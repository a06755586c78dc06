"""A plate's confidence: the chance that it is a plate, times the chance that its text is right.

Each is a logistic model that `model-build calibrate` fits on validation data. They multiply
because a sign's lettering is often clearer than a plate's, and must not make up for its place.
"""

import json
from collections.abc import Callable, Mapping
from math import exp, log, prod, sqrt
from pathlib import Path
from typing import NamedTuple

from edge_lpr.types import STRICT_THRESHOLD, Image, Plate
from edge_lpr.vision.classic.witness import Witness
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.stages import Candidate, Trace
from edge_lpr.vision.tflite import FORMAT_VERSION, ModelFolder, check_version, named_errors
from edge_lpr.vision.verifier import Verifier

WEIGHTS_NAME = "judge.json"
THRESHOLD = 0.5
VERIFIER_REACH = 2.0  # its margin counts up to this, either way
# Log-odds. About 1 plate in 50 has no digit, and most signs have none. It is set, not fitted,
# because validation pictures hold too few signs that get this far.
WORD_PRIOR = -2.5

Features = dict[str, float]


class Weights(NamedTuple):
    place: Features
    text: Features
    verifier: float
    witness: float

    @classmethod
    def load(cls, path: Path) -> "Weights":
        with named_errors(path):
            saved = json.loads(path.read_bytes())
            check_version(path, saved)
            place, text = (
                {k: float(v) for k, v in dict(saved[n]).items()} for n in ("place", "text")
            )
            return cls(place, text, float(saved["verifier"]), float(saved["witness"]))

    def save(self, path: Path) -> None:
        saved = {"format_version": FORMAT_VERSION, **self._asdict()}
        path.write_text(json.dumps(saved, indent=2) + "\n")


class NeuralJudge:
    def __init__(self, models: ModelFolder, formats: PlateFormats) -> None:
        self.weights, self._formats = Weights.load(models.folder / WEIGHTS_NAME), formats
        self._verifier, self._witness = Verifier(models), Witness(models)

    def weigh(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        weights = self.weights
        text = log_odds(weights.text, text_features(plate))
        place = log_odds(weights.place, self.place_features(candidate, plate))
        if plate.text.isalpha() and not self._formats.matches(plate.text):
            place += WORD_PRIOR
        if candidate.score == 1:  # the caller has said that this is a plate
            place = 99.0
        reach = VERIFIER_REACH * abs(weights.verifier)
        if _could_turn(lambda shift: chance(place + shift) * chance(text), reach):
            place += weights.verifier * self.verify(frame, plate)
        if _could_turn(lambda shift: chance(place) * chance(text + shift), abs(weights.witness)):
            text += weights.witness * self.testify(frame, candidate, plate, trace)
        return chance(place) * chance(text)

    def place_features(self, candidate: Candidate, plate: Plate) -> Features:
        # Grilles and badges give short texts far more often than plates do.
        is_short = len(plate.text) < 5 and not self._formats.matches(plate.text)
        return {
            "constant": 1,
            "located": _logit(candidate.score),
            "short": is_short * (5 - len(plate.text)),
        }

    def verify(self, frame: Image, plate: Plate) -> float:
        return max(-VERIFIER_REACH, min(VERIFIER_REACH, self._verifier.score(frame, plate.box)))

    def testify(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        return self._witness.support(frame, plate.box, plate.text, candidate.tilt, trace)


def text_features(plate: Plate) -> Features:
    return {
        "constant": 1,
        "read": _logit(prod(plate.character_confidences)),
        "small": max(log(36 / sqrt(plate.box.area)), 0),
    }


def log_odds(weights: Mapping[str, float], features: Features) -> float:
    return sum([weights.get(name, 0) * value for name, value in features.items()])


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def _logit(probability: float) -> float:
    probability = min(max(probability, 0.002), 0.998)
    return log(probability / (1 - probability))


def _could_turn(confidence: Callable[[float], float], reach: float) -> bool:
    """Whether a second opinion could carry the confidence across a threshold."""
    low, high = confidence(-reach), confidence(reach)
    return low < THRESHOLD <= high or low < STRICT_THRESHOLD <= high
