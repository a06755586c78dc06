"""Fits the judge's weights, and measures what its second opinions add."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge_lpr import PlateReader
from edge_lpr.similar import zero_for_o
from edge_lpr.types import Plate
from edge_lpr.vision.neural.judge import (
    Features,
    NeuralJudge,
    Weights,
    chance,
    log_odds,
    text_features,
)
from edge_lpr.vision.pipeline import SAME_PLACE
from model_build.dataset import DatasetError
from model_build.neural.trials import Trial

MIN_CASES = 20  # of each outcome


@dataclass(frozen=True, slots=True)
class Case:
    """One reading, the evidence about it, and the truth."""

    place: Features
    text: Features
    verifier: float
    witness: float
    is_plate: bool
    is_right: bool | None  # None at a plate whose text is not labelled

    def confidence(self, weights: Weights) -> float:
        place = log_odds(weights.place, self.place) + weights.verifier * self.verifier
        text = log_odds(weights.text, self.text) + weights.witness * self.witness
        return chance(place) * chance(text)


def gather(models: Path, trials: Iterable[Trial]) -> tuple[list[Case], int]:
    """Every reading that the engine makes, and the number of labelled texts."""
    reader = PlateReader(models=models)
    cases: list[Case] = []
    labelled = 0
    for trial in trials:
        cases += _cases(reader, trial)
        labelled += sum(bool(label.text) for label in trial.plates)
    return cases, labelled


def _cases(reader: PlateReader, trial: Trial) -> Iterator[Case]:
    pipeline, frame = reader.pipeline, trial.image
    judge = pipeline.judge
    assert isinstance(judge, NeuralJudge)
    read: list[Plate] = []
    for candidate in pipeline.locator.locate(frame):
        plate = pipeline.unjudged(frame, candidate)
        if plate is None or any(plate.box.overlap(other.box) > SAME_PLACE for other in read):
            continue
        read.append(plate)
        labels = [x for x in trial.plates if x.box and x.box.overlap(plate.box) > SAME_PLACE]
        texts = {zero_for_o(label.text) for label in labels if label.text}
        yield Case(
            judge.place_features(candidate, plate),
            text_features(plate),
            judge.verify(frame, plate),
            judge.testify(frame, candidate, plate),
            is_plate=bool(labels),
            is_right=zero_for_o(plate.text) in texts if texts or not labels else None,
        )


def fit(cases: Sequence[Case], verifier: bool = True, witness: bool = True) -> Weights:
    known = [case for case in cases if case.is_plate and case.is_right is not None]
    place = _logistic(
        [{**case.place, "second": case.verifier * verifier} for case in cases],
        [case.is_plate for case in cases],
    )
    text = _logistic(
        [{**case.text, "second": case.witness * witness} for case in known],
        [bool(case.is_right) for case in known],
    )
    return Weights(place, text, place.pop("second"), text.pop("second"))


def _logistic(rows: list[Features], outcomes: list[bool]) -> Features:
    if min(outcomes.count(True), outcomes.count(False)) < MIN_CASES:
        raise DatasetError(f"too few pictures: calibrating needs {MIN_CASES} mistakes of each kind")
    table = [list(row.values()) for row in rows]
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(table, outcomes)
    return dict(zip(rows[0], model.coef_[0].round(3).tolist(), strict=True))


@dataclass(frozen=True, slots=True)
class Curve:
    """Readings by falling confidence. Each was scored by weights fitted without it."""

    confidence: np.ndarray
    right: np.ndarray  # running totals
    misread: np.ndarray
    false: np.ndarray

    def at_threshold(self, threshold: float) -> tuple[int, int, int]:
        return self._totals(int(np.sum(self.confidence >= threshold)) - 1)

    def at_right(self, count: int) -> tuple[int, int, int]:
        return self._totals(min(int(np.searchsorted(self.right, count)), len(self.right) - 1))

    def _totals(self, index: int) -> tuple[int, int, int]:
        return int(self.right[index]), int(self.misread[index]), int(self.false[index])


def curves(cases: Sequence[Case], folds: int = 5) -> dict[tuple[bool, bool], Curve]:
    """With and without the verifier and the witness."""
    parts = [cases[fold::folds] for fold in range(folds)]
    result = {}
    for verifier, witness in product((False, True), repeat=2):
        rows = []
        for part in parts:
            rest = [case for other in parts if other is not part for case in other]
            weights = fit(rest, verifier, witness)
            rows += [
                (x.confidence(weights), x.is_right, x.is_plate and not x.is_right, not x.is_plate)
                for x in part
                if x.is_right is not None
            ]
        table = np.array(sorted(rows, reverse=True), float)
        result[verifier, witness] = Curve(table[:, 0], *table[:, 1:].cumsum(axis=0).T)
    return result
