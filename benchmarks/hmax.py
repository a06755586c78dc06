"""Int8 C2 beside NumPy: its speed at 140x140, and how closely each feature follows float.

python -m benchmarks.hmax CLASS_FOLDER CLASS_FOLDER...
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.report import machine, print_table
from edge_lpr.types import Box, Image
from edge_lpr.vision.hmax import SHORT_SIDE, Hmax
from edge_lpr.vision.tflite import ModelFolder
from edge_lpr.vision.verifier import Verifier
from model_build.hmax.evaluation import feature_correlations
from model_build.hmax.experiment import random_split
from model_build.hmax.export import save_extractor
from model_build.hmax.folders import class_folders, load_classes
from model_build.hmax.front_end import FrontEnd
from model_build.hmax.selection import Recipe
from model_build.hmax.training import Dictionary, train

TRAINING_PICTURES, TIMED_PICTURES, ROUNDS = 30, 10, 7


def main(folders: list[Path]) -> None:
    print(machine())
    classes = load_classes(class_folders(folders), least_each=TRAINING_PICTURES + 5)
    split = random_split(classes.labels, TRAINING_PICTURES, (0,))
    seen, unseen = ([classes.images[row] for row in rows] for rows in (split.train, split.test))
    dictionary = train(seen, classes.labels[split.train], Recipe().dphmax()).dictionary
    with TemporaryDirectory() as folder:
        save_extractor(Path(folder) / "c2.tflite", dictionary)
        extractor = Hmax(Path(folder) / "c2.tflite")
    correlations = feature_correlations(extractor, dictionary, unseen)
    print_table(
        f"Each feature's correlation with float, over {len(unseen)} unseen pictures",
        ["Median", "5th percentile", "Least"],
        [[f"{value:.4f}" for value in np.percentile(correlations, [50, 5, 0])]],
    )
    verifier, plate = Verifier(ModelFolder()), Box(20, 50, 100, 30)
    contenders = {
        "int8": extractor.features,
        "NumPy FFT, the paper's filters": _in_float(dictionary, FrontEnd(pyramid=False)),
        "NumPy FFT, pyramid": _in_float(dictionary, dictionary.front_end),
        "(the plate verifier)": lambda image: verifier.score(image, plate),
    }
    squares = [image[:SHORT_SIDE, :SHORT_SIDE].copy() for image in unseen[:TIMED_PICTURES]]
    rounds = [[_milliseconds(run, squares) for run in contenders.values()] for _ in range(ROUNDS)]
    times = np.median(rounds, axis=0)
    print_table(
        "S1 to C2 at 140x140: 12 orientations, 8 bands, 400 patches",
        ["", "CPU ms", "Times int8"],
        [[n, f"{t:.2f}", f"{t / times[0]:.1f}"] for n, t in zip(contenders, times, strict=True)],
    )


def _in_float(dictionary: Dictionary, front_end: FrontEnd) -> Callable[[Image], object]:
    return lambda image: dictionary.features([front_end.c1(image)])


def _milliseconds(run: Callable[[Image], object], images: Sequence[Image]) -> float:
    run(images[0])  # filter spectra and buffers are set up once, and are not timed
    started = time.process_time()
    for image in images:
        run(image)
    return 1000 * (time.process_time() - started) / len(images)


if __name__ == "__main__":
    typer.run(main)
