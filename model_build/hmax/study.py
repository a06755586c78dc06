"""The paper's experiment: an object against background, for each method and training size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from model_build.dataset import DatasetError
from model_build.hmax.experiment import Experiment, Split, random_split
from model_build.hmax.folders import Classes, class_folders, load_classes
from model_build.hmax.front_end import FrontEnd
from model_build.hmax.selection import Recipe

BACKGROUND = "background"
PAPER_CLASSES = (
    "caltech5/motorbikes",
    "caltech5/faces",
    "caltech101/car_side",
    "caltech101/airplanes",
)
SIFT, HMAX, DPHMAX = "SIFT", "HMAX", "DPHMAX"
PYRAMID, INT8 = "DPHMAX, pyramid", "DPHMAX, pyramid, int8"


@dataclass(frozen=True, slots=True)
class Plan:
    sizes: Sequence[int]  # training pictures of each class
    splits: int
    patches: int
    patch_counts: Sequence[int]  # also tried, at the middle size
    seed: int = 0

    @property
    def middle_size(self) -> int:
        return sorted(self.sizes)[len(self.sizes) // 2]


@dataclass(frozen=True, slots=True)
class Result:
    task: str
    method: str
    size: int
    patches: int
    accuracies: list[float]  # one for each split


def methods(patches: int) -> dict[str, Recipe]:
    """HMAX, each of DPHMAX's changes alone, and all of them together."""
    plain = Recipe(FrontEnd(pyramid=False, orientations=4), patches)
    full = plain.dphmax()
    return {
        HMAX: plain,
        "HMAX + background elimination": replace(plain, crop_background=True),
        "HMAX + 12 orientations": replace(plain, front_end=full.front_end),
        "HMAX + one size a band": replace(plain, band_sizes=full.band_sizes),
        "HMAX + variance": replace(plain, variance_pool=full.variance_pool),
        "HMAX + class distance": replace(plain, class_pool=full.class_pool),
        DPHMAX: full,
        PYRAMID: replace(full, front_end=FrontEnd()),
    }


def load_tasks(paths: Sequence[Path], background: Path | None, plan: Plan) -> dict[str, Classes]:
    """Each object class with its background, all read before any long work starts."""
    folders = [paths[0] / name for name in PAPER_CLASSES]
    if len(paths) > 1 or not all(folder.is_dir() for folder in folders):
        folders = class_folders(paths)
    tasks = {}
    for folder in folders:
        against = background or folder.parent / BACKGROUND
        if not against.is_dir():
            raise DatasetError(f"{against}: there is no such folder; name one with --background")
        if folder.resolve() != against.resolve():
            name = str(folder) if folder.name in tasks else folder.name
            tasks[name] = load_classes([against, folder], least_each=max(plan.sizes) + 1)
    if not tasks:
        raise DatasetError(f"{folders[0]} is the only class: give an object's folder too")
    return tasks


def run_task(task: str, classes: Classes, plan: Plan) -> Iterator[Result]:
    """Every method sees the same splits. A change taken alone is tried at the middle size."""
    experiment = Experiment(classes)
    splits = {
        size: [random_split(classes.labels, size, (plan.seed, size, n)) for n in range(plan.splits)]
        for size in plan.sizes
    }
    for size, each in splits.items():
        accuracies = [experiment.sift(Recipe(patch_count=plan.patches), split) for split in each]
        yield Result(task, SIFT, size, plan.patches, accuracies)
    middle = {plan.middle_size: splits[plan.middle_size]}
    for method, recipe in methods(plan.patches).items():
        wanted = splits if method in (HMAX, DPHMAX, PYRAMID) else middle
        yield from _run_method(task, method, recipe, experiment, wanted)
    for count in sorted(set(plan.patch_counts) - {plan.patches}):
        for method in HMAX, DPHMAX:
            yield from _run_method(task, method, methods(count)[method], experiment, middle)


def _run_method(
    task: str, method: str, recipe: Recipe, experiment: Experiment, splits: dict[int, list[Split]]
) -> Iterator[Result]:
    outcomes = experiment.hmax(recipe, [split for each in splits.values() for split in each])
    for size, each in splits.items():
        models, accuracies = zip(*(next(outcomes) for _ in each), strict=True)
        yield Result(task, method, size, recipe.patch_count, list(accuracies))
        if method == PYRAMID:
            exported = list(map(experiment.int8, models, each))
            yield Result(task, INT8, size, recipe.patch_count, exported)
