import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.outputs.whole_plate import Surroundings, is_part_of
from edge_lpr.vision.pixels import to_grey
from model_build.render.road import empty_road, road_scene
from tests.outputs.rig import GATE, ZONE, pulses, put_on_list, running

SEEDS = range(8)


def scenes(seed, post=None, shade=150):
    """The road before and after a car came. `post` spans these shares of the plate's width."""
    frame, (label,) = road_scene(640, 360, seed=seed)
    before, after, box = to_grey(empty_road(640, 360)), to_grey(frame), label.box
    if post:
        left, right = (box.x + round(share * box.width) for share in post)
        for image in (before, after):
            cv2.rectangle(image, (left, 0), (right, 360), shade, -1)
        start = right if post[0] < 0 else box.x
        end = left if post[1] > 1 else box.x + box.width
        box = box._replace(x=start, width=end - start)
    return before, after, box


@pytest.mark.parametrize("seed", SEEDS)
def test_a_whole_plate_shows_no_sign_of_being_hidden(seed):
    before, after, box = scenes(seed)
    assert not Surroundings(after, box).has_fixed_strip(before)
    assert not Surroundings(after, box).has_crossing_edge()


@pytest.mark.parametrize("post", [(0.8, 1.3), (-0.4, 0.2), (0.45, 0.6)])
@pytest.mark.parametrize("shade", [10, 245])
def test_a_post_is_noticed_by_either_sign(post, shade):
    for seed in SEEDS:
        before, after, box = scenes(seed, post, shade)
        assert Surroundings(after, box).has_fixed_strip(before), seed
        assert Surroundings(after, box).has_crossing_edge(), seed


def test_the_gate_stays_shut_for_a_plate_that_was_never_seen_whole(tmp_path, pin):
    _, after, box = scenes(0, (0.8, 1.3))
    put_on_list(tmp_path, "allow", "WXY123")
    with running(tmp_path, ZONE + GATE) as unit:
        visit = unit.show(["WXY123"] * 30, image=after, box=box)
    assert unit.noted(visit) == ["shut: the plate may run on behind something"]
    assert pulses(pin) == 0


@given(st.text("AB12", min_size=2, max_size=9), st.data())
def test_dropping_a_character_gives_a_part(text, data):
    cut = data.draw(st.integers(0, len(text) - 1))
    part = text[:cut] + text[cut + 1 :]
    assert is_part_of(part, text)
    assert not is_part_of(text, part)
    assert not is_part_of(text, text)
    assert not is_part_of(part + "Z", text)
