"""The paper's model selection, by 10-fold cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np

from model_build.chars.architecture import (
    ALPHABET,
    INITIALISATIONS,
    MAPS,
    PATTERNS,
    TABLE,
    Architecture,
    Weights,
    first_weights,
    parse_maps,
)
from model_build.chars.cutting import cut_plates
from model_build.chars.labelling import NONE, Samples, label_by_count
from model_build.chars.trainer import Learner, Trainer, targets
from model_build.dataset import DatasetError, Example

MAP_SIZES = (
    "3-14-60", "4-14-60", "4-15-60", "5-11-60", "5-12-30", "5-12-40",
    "5-12-50", "5-12-60", "5-13-60", "5-14-60", "5-15-60", "6-14-60",
)  # fmt: skip
LARGEST = Architecture((6, 15, 60))
MUS = (0.04, 0.05, 0.06, 0.07, 0.08, 0.09)
GAMMAS = (0.1, 0.01, 0.001)
ETAS = {
    "sdlm": (2e-4, 5e-4, 1e-3, 2e-3),
    "sgd": (2e-3, 5e-3, 1e-2, 2e-2),
    "adam": (3e-4, 1e-3, 3e-3, 1e-2),
}
FULL_ROW = "xxxxx"
TEST_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Setting:
    """The defaults are what the paper chose. Each search varies one thing from there."""

    maps: tuple[int, int, int] = MAPS
    table: tuple[str, ...] = TABLE
    initialisation: str = "gaussian"
    rule: str = "sdlm"
    eta: float = 5e-4
    mu: float = 0.04
    gamma: float = 0.01
    one_sided: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    accuracy: np.ndarray  # on the validation fold, in percent, by epoch and fold
    error: np.ndarray  # its mean squared error
    test_accuracy: np.ndarray  # of each fold's network

    @property
    def final_error(self) -> float:
        return float(np.nan_to_num(self.error[-1].mean(), nan=np.inf))


@dataclass(frozen=True, slots=True)
class Trial:
    search: str
    value: str
    setting: Setting
    result: Result


def draw_samples(examples: Sequence[Example], count: int, seed: int) -> Samples:
    """Characters plate by plate, each text once, so that a fold holds plates of its own."""
    rng = Random(seed)
    cuts = {cut.text: cut for cut in cut_plates(rng.sample(examples, len(examples)), rng)}
    samples = label_by_count(cuts.values(), ALPHABET)
    samples = samples[samples.labels != NONE]
    if len(samples) < count:
        raise DatasetError(f"only {len(samples)} characters could be cut, and {count} are needed")
    return samples[np.arange(count)]


@dataclass
class CrossValidation:
    samples: Samples
    folds: int
    epochs: int
    seed: int
    _done: dict[Setting, Result] = field(default_factory=dict)

    def parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The samples that each fold's network trains on, is validated on and is tested on."""
        size = round(len(self.samples) * (1 - TEST_SHARE)) // self.folds
        validation = np.arange(size * self.folds).reshape(self.folds, size)
        training = np.stack([np.delete(validation, k, 0).ravel() for k in range(self.folds)])
        test = np.arange(
            len(self.samples) - round(len(self.samples) * TEST_SHARE), len(self.samples)
        )
        return training, validation, np.tile(test, (self.folds, 1))

    def __call__(self, setting: Setting) -> Result:
        if setting not in self._done:
            self._done[setting] = self._run(setting)
        return self._done[setting]

    def _run(self, setting: Setting) -> Result:
        masks = _padded_masks(Architecture(setting.maps, table=setting.table))
        weights = first_weights(masks, setting.initialisation, self.seed)
        learner = Learner(weights, masks, setting.eta, setting.mu, setting.gamma, setting.one_sided)
        trainer = Trainer([learner] * self.folds, setting.rule)
        training, validation, test = self.parts()
        rng, scores = np.random.default_rng(self.seed), []
        for epoch in range(self.epochs):
            order = rng.permuted(training, axis=1).T[:, :, None]  # one sample a step
            trainer.run(self.samples.glyphs, self.samples.labels, order, 1 - epoch / self.epochs)
            scores.append(self._score(trainer, validation))
        accuracy, error = np.stack(scores, axis=1)
        return Result(accuracy, error, self._score(trainer, test)[0])

    def _score(self, trainer: Trainer, chosen: np.ndarray) -> np.ndarray:
        outputs, labels = trainer.outputs(self.samples.glyphs[chosen]), self.samples.labels[chosen]
        errors = np.square(outputs - np.asarray(targets(labels, len(ALPHABET))))
        return np.stack([100 * (outputs.argmax(2) == labels).mean(1), errors.mean((1, 2))])


def run_study(validate: Callable[[Setting], Result]) -> Iterator[Trial]:
    def trial(search: str, value: object, setting: Setting) -> Trial:
        return Trial(search, str(value), setting, validate(setting))

    yield from (trial("maps", size, Setting(maps=parse_maps(size))) for size in MAP_SIZES)
    table = (FULL_ROW,) * len(TABLE)
    yield trial("connections", "full", Setting(table=table))
    for row in range(len(table) - 1):
        tables = [(*table[:row], pattern, *table[row + 1 :]) for pattern in PATTERNS]
        tried = [trial(f"row {row + 1}", each[row], Setting(table=each)) for each in tables]
        table = min(tried, key=lambda each: each.result.final_error).setting.table
        yield from tried
    yield trial("connections", "ours", Setting(table=table))
    yield trial("connections", "paper's", Setting())
    for name in INITIALISATIONS:
        yield trial("initialisation", name, Setting(initialisation=name))
    yield from (trial("mu", mu, Setting(mu=mu)) for mu in MUS)
    yield from (trial("gamma", gamma, Setting(gamma=gamma)) for gamma in GAMMAS)
    for rule, etas in ETAS.items():
        yield from (
            trial("optimiser", f"{rule} {eta}", Setting(rule=rule, eta=eta)) for eta in etas
        )
    yield trial("error", "squared", Setting())
    yield trial("error", "one-sided", Setting(one_sided=True))


def _padded_masks(architecture: Architecture) -> Weights:
    """Every size is a mask over the largest: all start from the same weights, and compile once."""
    return [
        np.pad(mask, [(0, most - size) for size, most in zip(mask.shape, full.shape, strict=True)])
        for mask, full in zip(architecture.masks(), LARGEST.masks(), strict=True)
    ]
