"""Turns the reader's steps, most of them blank, into characters with their alternatives."""

from dataclasses import dataclass

import numpy as np

from edge_lpr.vision.stages import Choices

SURELY_BLANK = 0.99
MIN_CHOICE = 0.003


@dataclass(slots=True)
class _Run:
    """Neighbouring steps that speak of one character."""

    character: int
    steps: list[int]
    absent: float  # the probability that all of them are blank
    fading: bool = False


def decode(steps: np.ndarray, alphabet: str) -> list[Choices]:
    """`steps` has a row of probabilities for each step: the blank's, then the alphabet's."""
    active = np.flatnonzero(steps[:, 0] < SURELY_BLANK)
    rows = steps[active]
    # O and 0 share a glyph, so that wavering between them must not make two characters.
    likeliest = (rows[:, 1:].argmax(axis=1) + 1).tolist()
    letter_o, zero = alphabet.find("O") + 1, alphabet.find("0") + 1
    runs: list[_Run] = []
    last_step, last_blank = -2, 1.0
    for index, (step, blank) in enumerate(zip(active.tolist(), rows[:, 0].tolist(), strict=True)):
        character = zero if likeliest[index] == letter_o else likeliest[index]
        run = runs[-1] if step == last_step + 1 and runs[-1].character == character else None
        if run is None:
            runs.append(_Run(character, [index], blank))
        elif run.fading and blank < 0.5:  # a doubled character, if the step between was blank
            runs.append(_Run(character, [index], max(blank, 1 - last_blank)))
        else:
            run.fading = run.absent < 0.5 <= blank
            run.steps.append(index)
            run.absent *= blank
        last_step, last_blank = step, blank
    return _choices(rows, runs, alphabet) if runs else []


def _choices(rows: np.ndarray, runs: list[_Run], alphabet: str) -> list[Choices]:
    sums = np.add.reduceat(rows[:, 1:], [run.steps[0] for run in runs])
    present = np.array([1 - run.absent for run in runs], np.float32)
    sums *= (present / sums.sum(axis=1))[:, None]
    characters = [[("", run.absent)] if run.absent > MIN_CHOICE else [] for run in runs]
    positions, classes = np.nonzero(sums > MIN_CHOICE)
    likelihoods = sums[positions, classes].tolist()
    for position, index, share in zip(
        positions.tolist(), classes.tolist(), likelihoods, strict=True
    ):
        characters[position].append((alphabet[index], share))
    return [sorted(choices, key=lambda choice: -choice[1]) for choices in characters]
