"""The bundled models and the tracker together, on text that is no plate."""

import numpy as np
import PIL.Image
import pytest
from PIL import ImageDraw, ImageFont

from edge_lpr import PlateReader
from edge_lpr.vision.pixels import to_grey
from model_build.render.road import road_scene
from tests.service.rig import Watch


def lettered(road, text, place, size, ground):
    picture, font = PIL.Image.fromarray(road), ImageFont.load_default(size)
    pen = ImageDraw.Draw(picture)
    if ground == "van":
        pen.rectangle((place[0] - 70, place[1] - 90, place[0] + 330, place[1] + 130), fill=225)
    elif ground == "bar":
        pen.rectangle(np.add(pen.textbbox(place, text, font), (-6, -6, 6, 6)).tolist(), fill=0)
    pen.text(place, text, 30 if ground == "van" else 255, font, stroke_width=1)
    return np.array(picture)


@pytest.mark.parametrize(
    ("text", "ground"),
    [
        ("2027-01-02 13:45:{:02}", None),
        ("13:45:{:02}", "bar"),
        ("CAM 01", "bar"),
        ("EXPRESS 24", "van"),
        ("TEL 03-7956 1234", "van"),
    ],
)
def test_an_overlay_or_a_vans_lettering_makes_no_visit_beside_a_car_that_does(text, ground):
    road = to_grey(road_scene(1280, 720, ("WXY 1234",))[0])
    watch = Watch(reader=PlateReader())
    for second in range(3):
        place = (90 + 15 * second, 110) if ground == "van" else (40, 30)
        watch.play([lettered(road, text.format(second), place, 30, ground)] * 7)
    assert [visit.text for visit in watch.finish()] == ["WXY1234"]
