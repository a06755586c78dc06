"""Stochastic diagonal Levenberg-Marquardt, and the two rules that it is compared with."""

from typing import NamedTuple

import tensorflow as tf

from model_build.chars.network import Tensor

ADAM_DECAYS = (0.9, 0.999)


class Step(NamedTuple):
    """What a rule needs beside a gradient. The settings may differ for each network."""

    eta: Tensor
    mu: Tensor
    gamma: Tensor
    number: Tensor  # from 1
    samples: int  # in a batch


State = tuple[Tensor, Tensor]


def sdlm(gradient: Tensor, curvature: Tensor, state: State, step: Step) -> tuple[Tensor, State]:
    """Each weight's own rate is eta / (mu + h), where h is a running mean of its curvature."""
    keep = tf.where(step.number > 1, (1 - step.gamma) ** step.samples, 0.0)
    mean = keep * state[0] + (1 - keep) * curvature
    return step.eta * gradient / (step.mu + mean), (mean, state[1])


def sgd(gradient: Tensor, curvature: Tensor, state: State, step: Step) -> tuple[Tensor, State]:
    return step.eta * gradient, state


def adam(gradient: Tensor, curvature: Tensor, state: State, step: Step) -> tuple[Tensor, State]:
    first, second = ADAM_DECAYS
    mean = first * state[0] + (1 - first) * gradient
    power = second * state[1] + (1 - second) * tf.square(gradient)
    rate = step.eta * tf.sqrt(1 - second**step.number) / (1 - first**step.number)
    return rate * mean / (tf.sqrt(power) + 1e-8), (mean, power)


RULES = {"sdlm": sdlm, "sgd": sgd, "adam": adam}
