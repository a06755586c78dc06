"""Reads a candidate: deskew, isolate, cut into components, and classify them in one call."""

from collections.abc import Iterator

import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.attempt import Attempt, attempt_layout
from edge_lpr.vision.classic.choosing import Character
from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.segmenter import SECOND_LEVEL, find_layouts, survey_box
from edge_lpr.vision.stages import Candidate, Choices, Reading, Trace

# A row with fewer characters is not tried: clutter is full of pairs, and each try takes time.
MIN_WEIGHT, MIN_WEIGHT_IF_STRONG, STRONG = 3.0, 1.5, 0.7
PROMISING, CLEAR = 1.5, 3.0  # merits that earn a second look, and that settle the polarity
COMPLETE = 7  # so many sure characters need no second look
# Nearer the frame's edge than this, in text heights, another character or row may lie outside.
SIDE_ROOM, ROOM_ABOVE, ROOM_FOR_A_ROW = 0.6, 0.3, 1.3
HALF_PLATE = 5  # a lone row of up to so many characters may be one of two
NOTHING_MISSED: Choices = (("", 0.25),)  # its chance, where ink is left uncut or unseen
LEANING, LEVEL = 0.2, 0.1
RIVALS = 3


class ComponentReader:
    def __init__(self, classifier: CharacterClassifier) -> None:
        self._classifier = classifier

    def read(
        self, frame: Image, candidate: Candidate, trace: Trace | None = None
    ) -> Reading | None:
        whole = Box.whole(frame)
        attempt = self.best_attempt(frame, candidate)
        if trace:
            from edge_lpr.vision.classic import pictures

            pictures.trace_reading(trace, frame, candidate, attempt, self._classifier.alphabet)
        if attempt is None:
            return None
        room = _room(attempt)
        if candidate.box != whole and room.intersection(whole) != room:
            if trace:
                pictures.trace_place(trace, "Not reported: too near the frame's edge", frame, room)
            return None
        characters = [self._choices(each) for each in attempt.characters]
        if attempt.has_stray_ink or attempt.is_open_ended:
            characters.append(NOTHING_MISSED)
        return Reading(characters, attempt.box().intersection(whole))

    def best_attempt(self, frame: Image, candidate: Candidate) -> Attempt | None:
        first = max(self._attempts(frame, candidate), key=_merit, default=None)
        if first is None or not first.rows:
            return None
        if first.merit < PROMISING:
            return first
        return self._tried_upright(frame, self._looked_at_again(frame, first))

    def _looked_at_again(self, frame: Image, first: Attempt) -> Attempt:
        """A candidate may hold only part of a plate, and its threshold may have joined letters."""
        if _is_complete(first):
            return first
        layout = survey_box(frame, first.box()).layout(first.layout.light_text, SECOND_LEVEL)
        if layout is None:
            return first
        second = attempt_layout(frame, layout, self._classifier)
        return second if second.merit > first.merit - 0.5 * first.is_open_ended else first

    def _tried_upright(self, frame: Image, attempt: Attempt) -> Attempt:
        """A level plate that seems to lean may only be full of W, V, A and 7."""
        if (
            abs(attempt.rows[0][0].strip.slant) < LEANING
            or abs(attempt.layout.rows[0].tilt) > LEVEL
        ):
            return attempt
        upright = attempt_layout(frame, attempt.layout, self._classifier, slant=0)
        return max(attempt, upright, key=_merit)

    def _attempts(self, frame: Image, candidate: Candidate) -> Iterator[Attempt]:
        needed = MIN_WEIGHT_IF_STRONG if candidate.score >= STRONG else MIN_WEIGHT
        for layout in find_layouts(survey_box(frame, candidate.box)):
            if max(row.weight for row in layout.rows) >= needed:
                needed = MIN_WEIGHT
                attempt = attempt_layout(frame, layout, self._classifier)
                yield attempt
                if attempt.merit >= CLEAR:
                    return

    def _choices(self, character: Character) -> Choices:
        chances = character.chances[:-1]
        likeliest = np.argsort(-chances)[:RIVALS].tolist()
        return [(self._classifier.alphabet[index], float(chances[index])) for index in likeliest]


def _room(attempt: Attempt) -> Box:
    """What must be inside the frame for the plate to count as whole."""
    may_be_half = len(attempt.rows) == 1 and len(attempt.characters) <= HALF_PLATE
    return attempt.box(SIDE_ROOM, ROOM_FOR_A_ROW if may_be_half else ROOM_ABOVE)


def _merit(attempt: Attempt) -> float:
    return attempt.merit


def _is_complete(attempt: Attempt) -> bool:
    sureness = [each.sureness for each in attempt.characters]
    return len(sureness) >= COMPLETE and min(sureness) > 0.8 and not attempt.is_open_ended
