"""The training loop: seeded, resumable, and the same on any Keras backend."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2
from rich.console import Console

from model_build.dataset import DatasetError
from model_build.neural.feed import SAMPLERS, Batch, Feed
from model_build.neural.focus import FocusedSampler
from model_build.neural.pictures import Pictures
from model_build.neural.weights import load_arrays, save_arrays

ROUNDS = 200  # the learning rate is set, and progress shown, once a round
WARM_UP, COOL_DOWN = 0.02, 0.6  # shares of the run


@dataclass(frozen=True)
class Recipe:
    net: str
    steps: int
    batch: int
    learning_rate: float
    minutes: float | None = None  # ends the run, with its full schedule, sooner than `steps`
    start_from: Path | None = None  # a folder of float weights
    seed: int = 0
    workers: int = 0
    mixed_precision: bool = False
    keep_statistics: bool = False  # of batch norm, which a narrow set of pictures would skew
    focus_on: Path | None = None  # a model folder, whose reader picks out the hard samples

    def progress(self, step: int, seconds: float) -> float:
        return max(step / self.steps, seconds / 60 / self.minutes if self.minutes else 0)

    def rate(self, progress: float) -> float:
        ramp = min(progress / WARM_UP + 0.1, 1, (1 - progress) / COOL_DOWN)
        return self.learning_rate * ramp


def train(recipe: Recipe, pictures: Pictures, out: Path) -> None:
    """Write `<net>.npz` in `out`, carrying on from the checkpoint there if there is one."""
    cv2.setNumThreads(0)  # its thread pool does not survive a fork
    if not pictures.crops and not pictures.scenes:
        raise DatasetError("no picture can be trained on: a plate in a scene needs a box")
    sample = FocusedSampler(recipe.focus_on) if recipe.focus_on else SAMPLERS[recipe.net]
    with closing(Feed(sample, pictures, recipe.batch, recipe.seed, recipe.workers)) as feed:
        _run(recipe, feed, out)


def _compiled_net(recipe: Recipe) -> Any:
    import keras

    from model_build.neural.nets import BUILDERS, LOSSES

    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.mixed_precision else "float32")
    model = BUILDERS[recipe.net]()
    if recipe.start_from:
        load_arrays(recipe.start_from / f"{recipe.net}.npz", model.weights)
    for layer in model.layers:
        if recipe.keep_statistics and isinstance(layer, keras.layers.BatchNormalization):
            layer.trainable = False
    optimizer = keras.optimizers.AdamW(weight_decay=0.05, beta_2=0.99, global_clipnorm=5)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(model.trainable_variables)
    model.compile(optimizer, LOSSES[recipe.net])
    return model


def _fit(model: Any, batches: Iterable[Batch]) -> float:
    """Take a step for each batch, and give the mean loss."""
    from model_build.neural.kernels import ON_TENSORFLOW

    if ON_TENSORFLOW:
        # Its `fit` on a generator makes malloc return every tensor to the system: half the speed.
        return fmean(model.train_on_batch(*batch) for batch in batches)
    history = model.fit((batch for batch in batches), shuffle=False, verbose=0)
    return float(history.history["loss"][0])


def _run(recipe: Recipe, feed: Feed, out: Path) -> None:
    model, console = _compiled_net(recipe), Console(stderr=True, highlight=False)
    checkpoint = out / f"{recipe.net}.checkpoint.npz"
    state = [*model.variables, *model.optimizer.variables]
    notes = load_arrays(checkpoint, state) if checkpoint.exists() else {"step": 0, "seconds": 0.0}
    step, seconds = int(notes["step"]), notes["seconds"]
    batches = feed.batches(step)
    while (progress := recipe.progress(step, seconds)) < 1:
        started = time.monotonic()
        length = min(max(recipe.steps // ROUNDS, 10), 250, recipe.steps - step)
        model.optimizer.learning_rate.assign(recipe.rate(progress))
        loss = _fit(model, islice(batches, length))
        took = time.monotonic() - started
        step, seconds = step + length, seconds + took
        save_arrays(checkpoint, state, step=step, seconds=seconds)
        save_arrays(out / f"{recipe.net}.npz", model.weights)
        console.print(
            f"{recipe.net} {min(recipe.progress(step, seconds), 1):4.0%}  step {step}  "
            f"loss {loss:.3f}  {length * recipe.batch / took:.0f} samples/s"
        )
    console.print(f"{recipe.net}: {step} steps in {seconds / 60:.1f} minutes; weights are in {out}")
