"""Trains many networks side by side, a whole epoch in one compiled call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from edge_lpr.vision.classic.glyphs import to_signed
from model_build.chars.architecture import Weights
from model_build.chars.network import Pass, Tensor, forward
from model_build.chars.optimisers import RULES, State, Step


@dataclass(frozen=True, slots=True)
class Learner:
    weights: Weights
    masks: Weights
    eta: float
    mu: float = 0.04
    gamma: float = 0.01
    one_sided: bool = False  # an output beyond its target is no error


class Trainer:
    def __init__(self, learners: Sequence[Learner], rule: str = "sdlm") -> None:
        self._rule = rule
        self._weights = _stack([learner.weights for learner in learners])
        self._masks = _stack([learner.masks for learner in learners])
        self._states = [(tf.zeros_like(weight), tf.zeros_like(weight)) for weight in self._weights]
        self._settings = np.array(
            [(each.eta, each.mu, each.gamma, each.one_sided) for each in learners], "f"
        ).T
        self._steps = 0

    def run(self, glyphs: np.ndarray, labels: np.ndarray, order: np.ndarray, rate: float) -> None:
        """Show samples in an order of (step, network, sample), at a share of each one's eta."""
        settings = self._settings * np.array([[rate], [1], [1], [1]], "f")
        self._weights, self._states = _epoch(
            self._rule,
            (self._weights, self._states),
            self._masks,
            tf.constant(settings),
            (tf.constant(glyphs), tf.constant(labels, tf.int32), tf.constant(order, tf.int32)),
            tf.constant(self._steps, tf.float32),
        )
        self._steps += len(order)

    def weights(self, network: int) -> Weights:
        return [weight.numpy()[network] for weight in self._weights]

    def outputs(self, glyphs: np.ndarray) -> np.ndarray:
        """Each network's outputs for its own glyphs."""
        return np.asarray(_outputs(self._weights, tf.constant(to_signed(glyphs))))


def float_outputs(weights: Weights, glyphs: np.ndarray) -> np.ndarray:
    batches = np.array_split(glyphs, len(glyphs) // 8192 + 1)
    return np.concatenate([forward(weights, to_signed(batch))[:, 0, 0] for batch in batches])


def targets(labels: Tensor, classes: int) -> Tensor:
    return tf.one_hot(labels, classes, on_value=1.0, off_value=-1.0)


def _stack(networks: Sequence[Weights]) -> list[Tensor]:
    return [tf.constant(np.stack(same)) for same in zip(*networks, strict=True)]


@tf.function(jit_compile=True)
def _outputs(weights: list[Tensor], images: Tensor) -> Tensor:
    return Pass(weights, images).outputs


@tf.function(jit_compile=True)
def _epoch(
    rule: str,
    learnt: tuple[list[Tensor], list[State]],
    masks: list[Tensor],
    settings: Tensor,
    data: tuple[Tensor, Tensor, Tensor],
    steps_before: Tensor,
) -> tuple[list[Tensor], list[State]]:
    glyphs, labels, order = data

    def learn(index: Tensor, weights: list[Tensor], states: list[State]) -> tuple:
        batch = tf.gather(order, index)
        run = Pass(weights, tf.cast(tf.gather(glyphs, batch), tf.float32) * (2 / 255) - 1)
        wanted = targets(tf.gather(labels, batch), run.outputs.shape[-1])
        is_beyond = run.outputs * wanted * settings[3, :, None, None] > 1
        gradients = run.gradient(tf.where(is_beyond, run.outputs, wanted))
        number = steps_before + tf.cast(index + 1, tf.float32)
        new_weights, new_states = [], []
        for weight, mask, gradient, curvature, state in zip(
            weights, masks, gradients, run.curvature(), states, strict=True
        ):
            eta, mu, gamma = tf.unstack(tf.reshape(settings[:3], (3, -1, *[1] * (weight.ndim - 1))))
            step = Step(eta, mu, gamma, number, order.shape[2])
            change, state = RULES[rule](gradient, curvature, state, step)
            new_weights.append(weight - mask * change)
            new_states.append(state)
        return index + 1, new_weights, new_states

    _, weights, states = tf.while_loop(lambda index, *_: index < len(order), learn, (0, *learnt))
    return weights, states
