"""Teaches the nets a site's own plates, and keeps the result only if it is better."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_lpr import PlateReader
from edge_lpr.images import load_image
from edge_lpr.types import Box, Plate
from model_build.dataset import DatasetError, Example, Label
from model_build.model_folder import export_folder
from model_build.neural.pictures import Pictures, is_crop
from model_build.neural.training import Recipe, train
from model_build.scoring import Score, evaluate

HELD_BACK_ONE_IN = 4
MIN_PLATES = 10  # in each part: with fewer, better and worse cannot be told apart
MAX_PICTURES = 5_000  # they are all held in memory
MISTAKE_COST = 5  # in plates read right
FINDER_SHARE = 0.15  # of the time, for each of the locator and the refiner


@dataclass(frozen=True)
class Start:
    models: Path
    weights: Path  # the float weights that those models came from


@dataclass(frozen=True)
class Comparison:
    before: Score
    after: Score

    @property
    def is_better(self) -> bool:
        """No fewer plates are read right, and the gain outweighs any new mistakes."""
        gained = self.after.right - self.before.right
        new_mistakes = _mistakes(self.after) - _mistakes(self.before)
        return gained >= 0 and gained > MISTAKE_COST * new_mistakes


def finetune(
    examples: Sequence[Example], start: Start, out: Path, minutes: float, region: str | None
) -> Comparison:
    """Write models, and their float weights, to `out` if they beat the starting ones."""
    if len(examples) > MAX_PICTURES:
        raise DatasetError(f"{len(examples)} pictures: fine-tuning takes at most {MAX_PICTURES}")
    held_back = [each for each in examples if each.is_held_out(HELD_BACK_ONE_IN)]
    finder = PlateReader(region, models=start.models, min_confidence=0)
    lessons = [_boxed(each, finder) for each in examples if not each.is_held_out(HELD_BACK_ONE_IN)]
    for part, name in ((lessons, "to train on"), (held_back, "to hold back")):
        texts = {label.text for each in part for label in each.plates if label.text}
        if len(texts) < MIN_PLATES:
            raise DatasetError(
                f"too few plates: {len(texts)} different ones {name}, and {MIN_PLATES} are needed"
            )
    with TemporaryDirectory() as scratch:
        run = Path(scratch)
        _train_nets(Pictures(lessons), start.weights, run, minutes)
        export_folder(run, lessons, run / "models", base=start.models)
        comparison = Comparison(
            *(_score(models, held_back, region) for models in (start.models, run / "models"))
        )
        if comparison.is_better:
            shutil.copytree(run / "models", out, dirs_exist_ok=True)
            (out / "weights").mkdir(exist_ok=True)
            for name in ("locator.npz", "refiner.npz", "reader.npz"):
                folder = run if (run / name).exists() else start.weights
                shutil.copyfile(folder / name, out / "weights" / name)
    return comparison


def _train_nets(pictures: Pictures, weights: Path, run: Path, minutes: float) -> None:
    has_scenes = sum(bool(scene.boxes) for scene in pictures.scenes.items) >= MIN_PLATES
    shares = {"locator": FINDER_SHARE, "refiner": FINDER_SHARE} if has_scenes else {}
    shares["reader"] = 1 - sum(shares.values())
    for net, share in shares.items():
        recipe = Recipe(
            net,
            steps=5000,
            batch=32,
            learning_rate=2e-4 if net == "reader" else 5e-5,
            minutes=minutes * share,
            start_from=weights,
            keep_statistics=True,
        )
        train(recipe, pictures, run)


def _boxed(example: Example, finder: PlateReader) -> Example:
    """Give a text with no box the box of the plate that reads most like it."""
    if all(label.box for label in example.plates):
        return example
    image = load_image(example.path, grey=True)
    plates = [] if is_crop(example, image) else finder.read(image)
    labels = (Label(each.text, each.box or _likest(each.text, plates)) for each in example.plates)
    return replace(example, plates=tuple(labels))


def _likest(text: str | None, plates: list[Plate]) -> Box | None:
    likeness = {plate.box: SequenceMatcher(a=text or "", b=plate.text).ratio() for plate in plates}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= 0.5 else None


def _score(models: Path, examples: list[Example], region: str | None) -> Score:
    reader = PlateReader(region, models=models)
    outcomes = [
        outcome
        for each in examples
        for outcome in evaluate(reader, [each], is_crop(each, load_image(each.path))).outcomes
    ]
    return Score(tuple(outcomes))


def _mistakes(score: Score) -> int:
    return score.misread + score.false_plates
