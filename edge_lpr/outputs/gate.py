"""Decides, frame by frame, whether a visit opens the gate. docs/gate.md gives the rules."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from edge_lpr.config import Polygon
from edge_lpr.outputs.settings import GateSettings
from edge_lpr.outputs.whole_plate import Surroundings, is_part_of, touches_border
from edge_lpr.similar import spellings
from edge_lpr.store.lists import ListName
from edge_lpr.store.live_lists import LiveLists
from edge_lpr.types import Box, Frame, Image, Sighting, Visit
from edge_lpr.visits.track import direction_between

OPENED = "opened"
TOO_FEW_FRAMES = "too few sure frames so far"
MAX_FRAME_AGE_S = 2.0  # by then, the car in the picture may not be the car at the gate
MIN_IN_VIEW_S = 0.15  # frames closer together than this are nearly one picture
RIVAL_MARGIN = 3  # sure frames for the text, for each sure frame that read another
CLEAR_FRAMES = 2  # in a row, with the whole plate showing
EMERGING_S = 1.0  # how long a text that has been growing must hold
LONGER_PLATE_MEMORY_S = 30.0


@dataclass(slots=True)
class _Case:
    """What the gate remembers of one visit."""

    before: Image  # the scene shortly before the car came
    text: str
    since: float  # the frame time from which the vote has given this text
    first_box: Box  # and where the plate was then
    clear_frames: int = 0
    decisions: set[str] = field(default_factory=set)


class Gate:
    """`decided` hears each different decision on a visit once. None of them names a plate."""

    def __init__(
        self,
        settings: GateSettings,
        lists: LiveLists,
        masks: Sequence[Polygon],
        pulse: Callable[[Frame], None],
        decided: Callable[[Visit, str], None],
    ) -> None:
        self._settings, self._lists, self._masks = settings, lists, masks
        self._pulse, self._decided = pulse, decided
        self._cases: dict[str, _Case] = {}
        self._last_seen: dict[str, float] = {}  # by text, on the frames' clock
        self._earlier: deque[Frame] = deque(maxlen=4)  # at least a second apart

    def on_frame(self, frame: Frame, sightings: Sequence[Sighting]) -> None:
        self._remember(frame, sightings)
        for sighting in sightings:
            visit = sighting.visit
            fresh = _Case(self._earlier[0].image, visit.text, frame.time, sighting.plate.box)
            case = self._cases.setdefault(visit.id, fresh)
            if OPENED in case.decisions:
                continue
            if case.text != visit.text:
                case = replace(fresh, before=case.before, decisions=case.decisions)
                self._cases[visit.id] = case
            objection = (
                self._not_allowed(visit.text)
                or self._not_arriving(frame, visit)
                or self._not_whole(frame, sighting, case)
                or self._not_sure(sighting, case)
                or self._wrong_way(visit)
                or _too_old(frame)
            )
            if not objection:
                self._pulse(frame)
            decision = f"shut: {objection}" if objection else OPENED
            if decision not in case.decisions:
                case.decisions.add(decision)
                self._decided(visit, decision)

    def forget(self, visit_id: str) -> None:
        self._cases.pop(visit_id, None)

    def _remember(self, frame: Frame, sightings: Sequence[Sighting]) -> None:
        if not self._earlier or frame.time - self._earlier[-1].time >= 1:
            self._earlier.append(frame)
        oldest = frame.time - LONGER_PLATE_MEMORY_S
        self._last_seen = {text: seen for text, seen in self._last_seen.items() if seen > oldest}
        self._last_seen.update((visit.text, frame.time) for visit, _ in sightings)

    def _not_allowed(self, text: str) -> str | None:
        found = {
            spelling: listed[1]
            for spelling in spellings(text)
            if (listed := self._lists.find(ListName.allow, spelling))
        }
        if not found:
            return "not on the allow list"
        if text in found:
            validity = found[text]
        elif self._settings.o_equals_zero:
            validity = "valid" if "valid" in found.values() else next(iter(found.values()))
        else:
            return "the allow list spells it with O for 0, or 0 for O"
        return None if validity == "valid" else f"its entry is {validity}"

    def _not_arriving(self, frame: Frame, visit: Visit) -> str | None:
        if not (frame.live or self._settings.allow_replay):
            return "the source is a replayed file"
        if visit.standing:
            return "it was already there at a start or a reconnect"
        return None

    def _not_whole(self, frame: Frame, sighting: Sighting, case: _Case) -> str | None:
        visit, plate = sighting
        longer = [sure for text, sure in visit.readings.items() if is_part_of(visit.text, text)]
        if any(len(sure) >= 2 or sure[0] >= self._settings.min_confidence for sure in longer):
            return "a longer plate was read in its place"
        # One that is read in this very frame is plainly another car.
        gone = [text for text, seen in self._last_seen.items() if seen < frame.time]
        if any(is_part_of(visit.text, text) for text in gone):
            return "it may be part of a longer plate that was just seen"
        at_border = touches_border(plate.box, visit.frame_size, self._masks)
        if at_border or _is_behind_something(frame.image, plate.box, case):
            # One lucky frame among many hidden ones must not open the gate.
            case.clear_frames = max(min(case.clear_frames, 0) - 1, -CLEAR_FRAMES)
            return f"the plate may run on behind {'a border' if at_border else 'something'}"
        case.clear_frames += 1
        shorter = sum(len(sure) for t, sure in visit.readings.items() if is_part_of(t, visit.text))
        if shorter >= 2 and frame.time - case.since < EMERGING_S:
            return "the plate is still coming into sight"
        return None

    def _not_sure(self, sighting: Sighting, case: _Case) -> str | None:
        visit, plate = sighting
        same = spellings(visit.text) if self._settings.o_equals_zero else (visit.text,)
        agreeing = against = 0
        for text, confidences in visit.readings.items():
            sure = sum(each >= self._settings.min_confidence for each in confidences)
            if text in same:
                agreeing += sure
            elif not is_part_of(text, visit.text) and text not in spellings(visit.text):
                against += sure
        if (
            agreeing < self._settings.agreeing_frames
            or plate.text not in same
            or case.clear_frames < CLEAR_FRAMES
            or visit.last_seen - visit.first_seen < MIN_IN_VIEW_S
        ):
            return TOO_FEW_FRAMES
        return "frames disagree on the text" if agreeing < RIVAL_MARGIN * against else None

    def _wrong_way(self, visit: Visit) -> str | None:
        wanted = self._settings.direction
        if wanted and visit.direction != wanted:
            return f"its direction is {visit.direction or 'not known yet'}, not {wanted}"
        return None


def _is_behind_something(image: Image, box: Box, case: _Case) -> bool:
    around = Surroundings(image, box)
    if case.before.shape == image.shape and around.has_fixed_strip(case.before):
        return True
    # An edge that travels with the plate, while its text holds, is part of the car.
    return direction_between(case.first_box, box) is None and around.has_crossing_edge()


def _too_old(frame: Frame) -> str | None:
    if frame.live and time.monotonic() - frame.time > MAX_FRAME_AGE_S:
        return "reading lags too far behind the camera"
    return None
