"""Which track each plate in a frame belongs to."""

import math
from collections.abc import Sequence

from edge_lpr.similar import edit_distance
from edge_lpr.types import Box, Plate
from edge_lpr.visits.track import SURE, Track, is_same_place

CONTINUOUS_S = 1.0  # within this, a misread is known by its place
_NEARBY_WIDTHS = 2.5


def match(
    tracks: Sequence[Track], plates: Sequence[Plate], now: float
) -> tuple[list[tuple[Track, Plate]], list[Plate]]:
    """The pairs, best first, with each track and plate used once; and the plates left over."""
    options = sorted(
        (cost, track_index, plate_index)
        for track_index, track in enumerate(tracks)
        for plate_index, plate in enumerate(plates)
        if (cost := _cost(track, plate, now)) is not None
    )
    paired: dict[int, int] = {}
    for _, track_index, plate_index in options:
        if plate_index not in paired and track_index not in paired.values():
            paired[plate_index] = track_index
    pairs = [(tracks[track], plates[plate]) for plate, track in paired.items()]
    return pairs, [plate for index, plate in enumerate(plates) if index not in paired]


def is_part(first: str, second: str) -> bool:
    """One could be a single row of the other, or what a post left of it."""
    shorter, longer = sorted((first, second), key=len)
    return shorter == longer or (len(shorter) >= 3 and shorter in longer)


def could_be_misread(first: str, second: str, share: float = 0.34) -> bool:
    """At most this share of the characters differ, or one is a part of the other."""
    limit = share * max(len(first), len(second))
    return is_part(first, second) or edit_distance(first, second) <= limit


def _cost(track: Track, plate: Plate, now: float) -> float | None:
    shift = math.dist(track.box.centre, plate.box.centre) / max(track.box.width, plate.box.width, 1)
    if plate.text == track.vote.text:
        return min(shift, 9) / 10
    if now - track.last_read > CONTINUOUS_S:
        return None
    both_sure = plate.confidence >= SURE and track.is_sure
    if track.is_parked and track.announced:
        # A passing car with a similar plate must not vote on a parked one.
        is_there = is_same_place(track.box, plate.box) or plate.box.overlap(track.box) > 0.6
    elif both_sure:  # fleets have running numbers, so only an unbroken path makes it a misread
        is_there = _continues(track, plate.box, now)
    else:
        is_there = shift <= _NEARBY_WIDTHS
    if is_there and could_be_misread(plate.text, track.vote.text, 0.25 if both_sure else 0.5):
        return edit_distance(plate.text, track.vote.text) + shift
    return None


def _continues(track: Track, box: Box, now: float) -> bool:
    off_course = min(
        math.dist(c, box.centre) for c in (track.expected_centre(now), track.box.centre)
    )
    return off_course <= 0.6 * box.width and 0.7 <= box.width / max(track.box.width, 1) <= 1.4
