"""The gate with the shipped models, on a rendered car that pulls up and waits."""

import pytest

from edge_lpr.config import load_config
from edge_lpr.service import run_service
from model_build.render.demo_clip import write_clip
from model_build.render.road import PAINTS, draw_car, empty_road, place_car
from tests.outputs.rig import GATE, ZONE, pulses, put_on_list, write_config
from tests.service.rig import records

FPS = 10


def pulling_up(post):
    """It comes from the right, so that a post over the plate's end has always hidden it."""
    road, car = empty_road(640, 360), draw_car("WXY 1234", PAINTS[1])
    box = place_car(road.copy(), car, 320, 340, 340)
    edge = box.x + round(0.82 * box.width)
    for shift in [None] * 2 * FPS + [*range(120, 0, -12)] + [0] * 2 * FPS:
        frame = road.copy()
        if shift is not None:
            place_car(frame, car, 320 + shift, 340, 340)
        if post:
            frame[:, edge:] = 70
        yield frame


@pytest.mark.parametrize(
    ("post", "allowed", "logged", "opens"),
    [
        (False, ["WXY1234"], "WXY1234", True),
        (False, ["WXY1284", "WXY123", "WXY12345"], "WXY1234", False),
        (True, ["WXY123", "WXY12", "WXY1", "WXY"], "WXY123", False),
    ],
)
def test_only_the_whole_exact_plate_opens(tmp_path, pin, post, allowed, logged, opens):
    write_clip(tmp_path / "clip.mp4", pulling_up(post), FPS, quality=20)
    put_on_list(tmp_path, "allow", *allowed)
    config = write_config(tmp_path, ZONE + GATE + "allow_replay = true")
    run_service(load_config(config, {"source.url": str(tmp_path / "clip.mp4")}))
    assert logged in [record.text for record in records(tmp_path / "data")]
    assert pulses(pin) == opens
