"""Finds the training plates that a reader has yet to learn."""

from collections.abc import Iterable
from pathlib import Path

from edge_lpr import PlateReader
from edge_lpr.similar import zero_for_o
from edge_lpr.vision.stages import Candidate
from model_build.neural.pictures import Crop, Pictures, Pool

LEARNT = 0.9  # the confidence of the weakest character
EMPHASIS = 5


def focus(pictures: Pictures, models: Path) -> None:
    """Have the crops that the models read wrongly, or unsurely, drawn more often."""
    crops = pictures.crops.items
    pictures.crops = Pool(crops, [1 if known else EMPHASIS for known in _learnt(crops, models)])


def _learnt(crops: Iterable[Crop], models: Path) -> Iterable[bool]:
    pipeline = PlateReader(models=models).pipeline
    for crop in crops:
        plate = pipeline.unjudged(crop.image, Candidate(crop.box, 1.0))
        is_right = plate and zero_for_o(plate.text) == zero_for_o(crop.text)
        yield bool(plate and is_right and plate.confidence >= LEARNT)
