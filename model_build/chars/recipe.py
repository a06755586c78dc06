"""Trains the network that is shipped."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from edge_lpr.vision.classic.classifier import probabilities
from model_build.chars.architecture import Architecture, Weights, first_weights
from model_build.chars.cutting import RENDERED, Cut, cut_clutter, cut_plates, cut_rendered
from model_build.chars.labelling import NONE, Samples, label_by_count, label_by_network
from model_build.chars.trainer import Learner, Trainer, float_outputs
from model_build.dataset import DatasetError, Example

ETA = 3e-4
BATCH = 16
ROUNDS = 30  # eta falls after each
FIRST_SHARE = 0.08  # of the samples shown go to the network that only helps to label
MAX_CLUTTER_PICTURES = 8000
MIN_VALIDATION = 1000
FAVOURED_COPIES = 8
SHARES = {"favoured": 0.42, "other": 0.25, "rendered": 0.15, "none": 0.18}


@dataclass(frozen=True, slots=True)
class Recipe:
    architecture: Architecture
    shown: int  # samples, in all
    rendered: int  # rows
    favour: tuple[str, ...]  # how the names of the sources that matter most begin
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Trained:
    weights: Weights
    training: Samples
    validation: Samples

    @property
    def calibration(self) -> Samples:
        """Held-out glyphs if there are enough, with no more non-characters than a plate yields."""
        samples = self.validation if len(self.validation) >= MIN_VALIDATION else self.training
        is_none = samples.labels == NONE
        kept = SHARES["none"] * len(samples[~is_none]) / max(is_none.sum(), 1)
        return samples[~is_none | (np.random.default_rng(0).random(len(samples)) < kept)]

    def summary(self) -> str:
        known = self.validation[self.validation.labels != NONE]
        trained = f"It was trained on {len(self.training)} glyphs"
        if not len(known):
            return f"{trained}; none were held out."
        right = float_outputs(self.weights, known.glyphs).argmax(axis=1) == known.labels
        return f"{trained}, and is right on {right.mean():.1%} of {len(known)} held out."


def cut_training_set(recipe: Recipe, examples: Sequence[Example]) -> list[Cut]:
    rng = Random(recipe.seed)
    favoured = [each for each in examples if each.source.startswith(recipe.favour)]
    others = [each for each in examples if not each.source.startswith(recipe.favour)]
    return [
        *cut_plates(favoured, rng, FAVOURED_COPIES),
        *cut_plates(others, rng),
        *cut_rendered(recipe.rendered, rng),
        *cut_clutter(rng.sample(examples, min(len(examples), MAX_CLUTTER_PICTURES))),
    ]


def cut_validation_set(recipe: Recipe, examples: Sequence[Example]) -> list[Cut]:
    return [*cut_plates(examples, Random(recipe.seed)), *cut_clutter(examples)]


def train(recipe: Recipe, cuts: Sequence[Cut], held_out: Sequence[Cut]) -> Trained:
    """A first network learns from the easy plates, and then labels the rest for the second."""
    alphabet = recipe.architecture.alphabet
    first = fit(recipe, label_by_count(cuts, alphabet), round(FIRST_SHARE * recipe.shown))
    training = _relabel(cuts, first, alphabet)
    weights = fit(recipe, training, round((1 - FIRST_SHARE) * recipe.shown))
    return Trained(weights, training, _relabel(held_out, first, alphabet))


def fit(recipe: Recipe, samples: Samples, shown: int) -> Weights:
    if not (samples.labels != NONE).any():
        raise DatasetError("no plate could be cut into as many characters as its label has")
    masks = recipe.architecture.masks()
    weights = first_weights(masks, "gaussian", recipe.seed)
    trainer = Trainer([Learner(weights, masks, ETA, one_sided=True)])
    rng, chances = np.random.default_rng(recipe.seed), _chances(samples, recipe.favour)
    steps = max(shown // ROUNDS // BATCH, 1)
    for number in range(ROUNDS):
        order = rng.choice(len(samples), (steps, 1, BATCH), p=chances)
        trainer.run(samples.glyphs, samples.labels, order, 1 - (number + 0.5) / ROUNDS)
    return trainer.weights(0)


def _chances(samples: Samples, favour: tuple[str, ...]) -> np.ndarray:
    """Each kind of sample gets its share, and within it rare letters get more than theirs."""
    kinds = np.array([_kind(source, favour) for source in samples.sources])
    kinds[(samples.labels == NONE) & (kinds != "rendered")] = "none"
    chances = np.zeros(len(samples))
    for kind, share in SHARES.items():
        labels = samples.labels[kinds == kind] + 1
        rarity = np.bincount(labels)[labels] ** -0.5
        chances[kinds == kind] = share * rarity / rarity.sum()
    return chances / chances.sum()


def _kind(source: str, favour: tuple[str, ...]) -> str:
    return (
        "rendered" if source == RENDERED else "favoured" if source.startswith(favour) else "other"
    )


def _relabel(cuts: Sequence[Cut], weights: Weights, alphabet: str) -> Samples:
    if not cuts:
        return label_by_count([], alphabet)
    outputs = float_outputs(weights, np.concatenate([cut.glyphs for cut in cuts]))
    return label_by_network(cuts, probabilities(outputs, sharpness=5, none_level=-0.3), alphabet)
