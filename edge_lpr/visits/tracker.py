"""Decides when a visit begins, and when it is over."""

from collections import deque
from collections.abc import Iterable, Sequence

from edge_lpr.config import VisitsConfig
from edge_lpr.types import Box, EventKind, Frame, Plate, Sighting, Visit
from edge_lpr.visits import looks
from edge_lpr.visits.matching import could_be_misread, is_part, match
from edge_lpr.visits.opening import Opening
from edge_lpr.visits.track import LIKELY, Change, Track, is_same_place

NEW_S = 1.5  # a new plate is read at every frame for this long, however still the scene
CANDIDATE_S = 3.0  # an unconfirmed plate is dropped when it has not been read for this long
EMPTY_S = 2.5  # a visit ends this soon if its place looks as it did before the car came
SAVE_REST_S = 5.0
LONGEST_HIDDEN_S = 86400.0
LONGEST_UNREAD_S = 120.0  # for a car that was moving: what looks like it may be the background
MAX_TRACKS = 64
_LOOK_EVERY_S = 0.5
# A fast car may be read in fewer frames than `min_frames`: how sure they must then be.
_BRIEF_CONFIDENCE = {1: 0.97, 2: LIKELY}


class Tracker:
    """Call `update` for a frame that was read, or `repeat` for one like the last."""

    def __init__(
        self, settings: VisitsConfig, engine: str = "neural", resumed: Iterable[Visit] = ()
    ) -> None:
        self._settings, self._engine = settings, engine
        self._tracks = [Track.resumed(visit, 0.0) for visit in resumed]
        self._in_view: list[Track] = []
        self._changes: list[Change] = []
        self._opening: Opening | None = None
        self._earlier: deque[Frame] = deque(maxlen=3)  # a second apart
        # Parked cars that were given up while hidden. One that shows again has not arrived.
        self._never_left: deque[tuple[str, Box]] = deque(maxlen=MAX_TRACKS)

    def wants_frames(self, now: float) -> bool:
        return any(now - track.first_read < NEW_S for track in self._tracks)

    def update(self, frame: Frame, plates: Sequence[Plate]) -> list[Sighting]:
        self._begin(frame)
        for plate in plates:
            self._end_if_it_has_returned(plate, frame.time)
        pairs, new = match(self._tracks, plates, frame.time)
        for plate in new:
            # The same text twice is one vehicle: a trailer, or a reflection.
            if all(plate.text != paired.text for _, paired in pairs):
                pairs.append((self._start(frame, plate), plate))
        self._in_view = [track for track, _ in pairs]
        for track in self._tracks:
            track.misses += track not in self._in_view
        for track, plate in pairs:
            track.add(frame, plate)
            if track.announced is None:
                track.companions = {
                    t.id for t in self._tracks if t.id in track.companions or t in self._in_view
                }
        for track, _ in pairs:
            self._review(track)
        self._expire(frame)
        return [Sighting(track.visit(), plate) for track, plate in pairs if track.announced]

    def repeat(self, frame: Frame) -> None:
        self._begin(frame)
        for track in self._in_view:
            track.stay(frame)
        self._expire(frame)

    def take_changes(self) -> list[Change]:
        changes, self._changes = self._changes, []
        return changes

    def finish(self, *, resumable: bool) -> None:
        """With `resumable`, visits stay open, for the next start to carry on."""
        for track in list(self._tracks):
            if track.announced is None:
                self._confirm_if_brief(track)
            if track.announced:
                self._emit(track, None if resumable else "ended")
        self._tracks, self._in_view = [], []

    def _begin(self, frame: Frame) -> None:
        resized = self._earlier and self._earlier[-1].image.shape != frame.image.shape
        if self._opening is None or self._opening.connection != frame.connection or resized:
            self._opening, self._in_view = Opening(frame), []
            self._earlier.clear()
            for track in self._tracks:
                track.interrupt(frame.time)
                if resized:
                    track.before = track.last_image = None
        self._opening.see(frame)
        if not self._earlier or frame.time - self._earlier[-1].time >= 1:
            self._earlier.append(frame)

    def _start(self, frame: Frame, plate: Plate) -> Track:
        if len(self._tracks) >= MAX_TRACKS:
            self._end(min(self._tracks, key=lambda track: track.last_read))
        track = Track(plate, frame.time, self._engine, before=self._earlier[0].image)
        self._tracks.append(track)
        return track

    def _end_if_it_has_returned(self, plate: Plate, now: float) -> None:
        """A parked car that was only hidden shows again in the very same place."""
        for track in list(self._tracks):
            if (
                track.announced == plate.text
                and now - track.last_read > self._settings.gone_after_s
                and not is_same_place(track.box, plate.box)
            ):
                self._end(track)

    def _review(self, track: Track) -> None:
        if track.announced is None:
            if track.vote.agreeing_frames >= self._settings.min_frames and track.is_credible:
                self._confirm(track)
        elif track.announced != track.vote.text:
            self._emit(track, "updated")
        elif track.rested_s >= SAVE_REST_S and not track.rest_is_saved:
            track.rest_is_saved = True  # where it stands has to be known after a power cut
            self._emit(track, None)

    def _confirm_if_brief(self, track: Track) -> None:
        needed = _BRIEF_CONFIDENCE.get(track.vote.frames)
        is_default = self._settings.min_frames <= VisitsConfig().min_frames
        if is_default and needed and track.vote.frames_as_sure_as(needed) == track.vote.frames:
            self._confirm(track)

    def _confirm(self, track: Track) -> None:
        twin = self._twin_of(track)
        if twin and twin.is_sure and not is_part(twin.vote.text, track.vote.text):
            if not track.is_sure:
                return  # a misread of that one, unless it proves otherwise
        elif twin:
            self._merge(track, twin)
            return
        track.standing = track.standing or self._was_standing(track)
        self._emit(track, "confirmed")

    def _twin_of(self, track: Track) -> Track | None:
        """An open visit that may be the same vehicle, read differently."""
        for other in self._tracks:
            if other.announced is None or other.id in track.companions:
                continue
            is_recent = track.first_read - other.last_read <= self._settings.gone_after_s
            is_there = is_recent or other.box.overlap(track.box) > 0.5
            if is_there and could_be_misread(other.vote.text, track.vote.text):
                return other
        return None

    def _merge(self, track: Track, into: Track) -> None:
        into.absorb(track)
        self._tracks.remove(track)
        self._in_view = [into if seen is track else seen for seen in self._in_view]
        if into.announced != into.vote.text:
            self._emit(into, "updated")

    def _was_standing(self, track: Track) -> bool:
        for text, box in self._never_left:
            if could_be_misread(text, track.vote.text) and is_same_place(box, track.first_box):
                self._never_left.remove((text, box))
                return True
        assert self._opening and track.last_image is not None
        return self._opening.was_there(track.first_read, track.last_image, track.box)

    def _expire(self, frame: Frame) -> None:
        for track in [track for track in self._tracks if track not in self._in_view]:
            unread = frame.time - track.last_read
            if track.announced is None and unread > CANDIDATE_S / 2:
                self._confirm_if_brief(track)
            if track not in self._tracks:
                continue
            if track.announced is None:
                if unread > CANDIDATE_S:
                    self._end(track)
            elif self._has_left(track, frame):
                self._end(track)
            elif frame.time - track.last_present > self._patience(track):
                if track.is_parked and not track.was_replaced:
                    self._never_left.append((track.vote.text, track.box))
                self._end(track)

    def _has_left(self, track: Track, frame: Frame) -> bool:
        """Looks at the place of a plate that is not being read, and notes a car still there."""
        unread, last = frame.time - track.last_read, track.last_image
        if last is None or unread < EMPTY_S or frame.time - track.last_look < _LOOK_EVERY_S:
            return False
        track.last_look = frame.time
        before = track.before
        if before is not None and looks.place_is_empty(frame.image, last, before, track.box):
            return True
        # One car's bumper is much like the next, so another plate in the place settles it.
        is_taken = any(t.announced and t.box.overlap(track.box) > 0.5 for t in self._in_view)
        track.was_replaced = track.was_replaced or is_taken
        longest = LONGEST_HIDDEN_S if track.is_parked else LONGEST_UNREAD_S
        if track.was_replaced or unread > longest:
            return False
        if looks.car_is_still_there(frame.image, last, track.box):
            track.last_present = frame.time
        return False

    def _patience(self, track: Track) -> float:
        if not track.is_parked:
            return self._settings.gone_after_s
        # The longer a car has stood, the likelier that it is hidden, or that night has fallen.
        hidden = max(self._settings.hidden_for_s, min(2 * track.rested_s, LONGEST_HIDDEN_S))
        return max(self._settings.gone_after_s, hidden)

    def _end(self, track: Track) -> None:
        self._tracks.remove(track)
        if track.announced:
            self._emit(track, "ended")

    def _emit(self, track: Track, kind: EventKind | None) -> None:
        self._changes.append(track.change(kind))
