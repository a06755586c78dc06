import pytest

from edge_lpr.demo import DEMO_CLIP
from edge_lpr.types import Box
from edge_lpr.vision.pixels import cut
from model_build.render.road import road_scene


@pytest.mark.parametrize(("width", "height"), [(640, 480), (360, 640)])
@pytest.mark.parametrize("plates", [0, 1, 3, 8])
def test_each_label_boxes_a_whole_plate(width, height, plates):
    frame, labels = road_scene(width, height, plates)
    assert frame.shape == (height, width, 3)
    assert len({label.text for label in labels}) == plates
    for label in labels:
        assert label.box.overlap(Box(0, 0, width, height)) == 1
        inside = cut(frame, label.box)[1:-1, 1:-1].astype(int)
        assert (inside.max(axis=2) - inside.min(axis=2)).mean() < 3  # no paint
        assert inside.std() > 35  # lettering


def test_the_bundled_clip_stays_small():
    assert DEMO_CLIP.stat().st_size < 400_000
