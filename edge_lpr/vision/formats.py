"""Turns a reader's choices into one text, with plate formats to settle look-alikes."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import TypeAlias

from edge_lpr.similar import ROUND, spellings
from edge_lpr.vision.patterns import pattern_rule, region_rule
from edge_lpr.vision.stages import Choices

CERTAIN = 0.995  # a character this sure has no rival worth weighing
CONFIDENT = 0.95  # a character this sure is never changed
OFF_FORMAT = 0.05  # how likely a text that fits no format is, beside one that fits
HOPELESS = 0.005  # a reading this unlikely, as of a grille or a blur, is not worth weighing
MAX_RIVALS = 4  # for each character
MAX_READINGS = 24  # the likeliest readings that are weighed
MAX_SPELLINGS = 64  # every way to spell six round characters

Picks: TypeAlias = tuple[tuple[str, float], ...]  # one choice for each position


class PlateFormats:
    """The formats of a region, or of several as in "my,sg", and any patterns of the user's."""

    def __init__(self, region: str | None = None, patterns: Sequence[str] = ()) -> None:
        self.region = region or None
        self.patterns = (patterns,) if isinstance(patterns, str) else tuple(patterns)
        self._rules = [region_rule(name) for name in region.split(",")] if region else []
        self._rules += [pattern_rule(pattern) for pattern in self.patterns]

    def matches(self, text: str) -> bool:
        """Whether the text fits a format. With no formats, nothing does."""
        for rule in self._rules:  # noqa: SIM110 - twice as fast as any()
            if rule(text):
                return True
        return False

    def settle(self, characters: Sequence[Choices]) -> tuple[str, tuple[float, ...]]:
        """The likeliest text, and the confidence of each of its characters."""
        positions = [_pool_round(choices) for choices in characters]
        picks = tuple([choices[0] for choices in positions])
        if not self._rules:
            return _text(picks), _confidences(picks)
        probabilities = [probability for _, probability in picks]
        if min(probabilities, default=1) < CERTAIN and prod(probabilities) > HOPELESS:
            picks = self._weigh(positions, picks)
        text = _text(picks)
        return self._spelling(text) or text, _confidences(picks)

    def _spelling(self, text: str) -> str | None:
        """The text with O and 0 chosen so that it fits a format, if it can."""
        if self.matches(text):
            return text
        if "O" not in text and "0" not in text:
            return None
        return next(filter(self.matches, spellings(text)[1:MAX_SPELLINGS]), None)

    def _weight(self, picks: Picks) -> float:
        prior = 1.0 if self._spelling(_text(picks)) else OFF_FORMAT
        return prior * prod([probability for _, probability in picks])

    def _weigh(self, positions: list[Choices], likeliest: Picks) -> Picks:
        """The best reading once formats count, with probabilities that count them too."""
        positions = [_worth_weighing(choices) for choices in positions]
        weights = {picks: self._weight(picks) for picks in _likeliest_readings(positions)}
        allowed = (picks for picks in weights if not _overrides(picks, likeliest))
        best = max(allowed, key=weights.__getitem__)
        if not weights[best] or not self._spelling(_text(best)):
            return likeliest
        for picks in _one_change_from(best, positions):
            if picks not in weights:
                weights[picks] = self._weight(picks)
        settled = []
        for index, pick in enumerate(best):
            against = sum([weight for picks, weight in weights.items() if picks[index] != pick])
            # What the reader left to unlisted characters stays in doubt.
            listed = min(sum([probability for _, probability in positions[index]]), 1.0)
            settled.append(
                (pick[0], max(pick[1], listed * weights[best] / (weights[best] + against)))
            )
        return tuple(settled)


def _pool_round(choices: Choices) -> Choices:
    """O and 0 become one choice, spelt as the likelier of the two."""
    first, probability = choices[0]
    if probability >= CERTAIN and first not in ROUND:
        return choices
    rounds = [choice for choice in choices if choice[0] in ROUND]
    if len(rounds) < 2:
        return choices
    pooled = (rounds[0][0], min(rounds[0][1] + rounds[1][1], 1.0))
    others = [choice for choice in choices if choice[0] not in ROUND]
    return sorted([pooled, *others], key=lambda choice: -choice[1])


def _worth_weighing(choices: Choices) -> Choices:
    rivals = choices[1 : 1 + MAX_RIVALS]
    return [choices[0], *[rival for rival in rivals if rival[1] > 1 - CERTAIN]]


def _likeliest_readings(positions: list[Choices]) -> list[Picks]:
    beam: list[tuple[float, Picks]] = [(1.0, ())]
    for choices in positions:
        beam = [(share * pick[1], (*picks, pick)) for share, picks in beam for pick in choices]
        if len(beam) > MAX_READINGS:
            beam = sorted(beam, key=lambda entry: -entry[0])[:MAX_READINGS]
    return [picks for _, picks in beam]


def _one_change_from(picks: Picks, positions: list[Choices]) -> Iterator[Picks]:
    for index, choices in enumerate(positions):
        for choice in choices:
            if choice != picks[index]:
                yield (*picks[:index], choice, *picks[index + 1 :])


def _overrides(picks: Picks, likeliest: Picks) -> bool:
    return any(
        first[1] >= CONFIDENT and pick != first
        for pick, first in zip(picks, likeliest, strict=True)
    )


def _text(picks: Picks) -> str:
    return "".join([character for character, _ in picks])


def _confidences(picks: Picks) -> tuple[float, ...]:
    """One for each character. A gap that may hide a character passes its doubt to a neighbour."""
    confidences: list[float] = []
    leading_gap = 1.0
    for character, probability in picks:
        if character:
            confidences.append(probability)
        elif confidences:
            confidences[-1] = min(confidences[-1], probability)
        else:
            leading_gap = min(leading_gap, probability)
    if confidences:
        confidences[0] = min(confidences[0], leading_gap)
    return tuple(confidences)
