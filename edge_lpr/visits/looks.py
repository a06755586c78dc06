"""What the pixels say about a car whose plate cannot be read."""

import cv2

from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey

_PATCH = (48, 32)
_ALIKE = 0.6  # correlation that survives a person standing in front of the plate
_SAME_CAR = 0.7
_SCALES = (0.75, 0.82, 0.9, 1.0, 1.1, 1.2, 1.33)
_PLATE_PIXELS = 56  # enough for the characters to count in a match


def car_is_still_there(now: Image, last_read: Image, plate: Box) -> bool:
    """Whether the bodywork round a plate looks as it did, in whatever light."""
    here, with_car = (_surroundings(image, plate, 1.0) for image in (now, last_read))
    if min(here.std(), with_car.std()) < 2:
        return False
    return cv2.matchTemplate(here, with_car, cv2.TM_CCOEFF_NORMED).item() > _ALIKE


def place_is_empty(now: Image, last_read: Image, before: Image, plate: Box) -> bool:
    """Whether a car's place looks as it did before the car came."""
    here, with_car, empty = (_surroundings(image, plate, 2.0) for image in (now, last_read, before))
    car = cv2.norm(with_car, empty, cv2.NORM_L1) / empty.size
    left_over = cv2.norm(here, empty, cv2.NORM_L1) / empty.size
    return car > 2 and left_over < 0.3 * car


def find_earlier(now: Image, plate: Box, earlier: Image) -> Box | None:
    """Where this plate was in an earlier frame, if it was there or close by."""
    nearby = _grown(plate, 1.0).intersection(Box.whole(earlier))
    pattern = cut(now, plate, 0.1, 0.3)
    if not (nearby.area and pattern.size):
        return None
    zoom = _PLATE_PIXELS / plate.width
    field = _zoomed(cut(earlier, nearby), zoom)
    best, found = _SAME_CAR, None
    for scale in _SCALES:
        template = _zoomed(pattern, zoom * scale)
        fits = template.shape[0] <= field.shape[0] and template.shape[1] <= field.shape[1]
        if fits and template.std() >= 2:
            scores = cv2.matchTemplate(field, template, cv2.TM_CCOEFF_NORMED)
            _, score, _, corner = cv2.minMaxLoc(scores)
            if score > best:
                x, y, width, height = (round(v / zoom) for v in (*corner, *template.shape[::-1]))
                best, found = score, Box(nearby.x + x, nearby.y + y, width, height)
    return found


def _grown(plate: Box, widths: float) -> Box:
    return plate.grown(round(plate.width * widths), round(plate.width * widths * 0.6))


def _surroundings(image: Image, plate: Box, widths: float) -> Image:
    inside = _grown(plate, widths).intersection(Box.whole(image))
    return resize_grey(cut(image, inside), *_PATCH)


def _zoomed(image: Image, zoom: float) -> Image:
    height, width = image.shape
    return resize_grey(image, max(round(width * zoom), 1), max(round(height * zoom), 1))
