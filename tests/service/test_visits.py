"""Tracking, on drawn scenes whose right answers are known."""

import numpy as np
import pytest

from benchmarks.service_rig import HEIGHT, WIDTH, Car, drive, hold, plate_text, scene
from edge_lpr.config import SceneConfig
from edge_lpr.types import Box
from tests.service.rig import EPOCH, Watch

FAR, NEAR = Car(1, 200, 100, 56), Car(1)
TEXT = plate_text(1)
PERSON, LORRY = Box(285, 120, 70, 220), Box(0, 0, WIDTH, HEIGHT)
LEFT_HALF = ((0, 0), (0.5, 0), (0.5, 1), (0, 1))


def arrival():
    return hold(3) + drive(1, FAR, NEAR)


def test_600_frames_of_one_car_make_one_visit():
    watch = Watch(scene=SceneConfig(skip_still=False)).play(hold(60, NEAR))
    (visit,) = watch.finish()
    assert watch.events == [("confirmed", TEXT), ("ended", TEXT)]
    assert visit.frames == 600
    assert (visit.first_seen, visit.last_seen) == pytest.approx((EPOCH, EPOCH + 59.9), abs=0.01)


def test_a_visit_is_confirmed_at_its_third_frame_while_the_car_is_in_view():
    watch = Watch().play(hold(3), hold(0.2, NEAR))
    assert not watch.events
    watch.play(hold(0.1, NEAR))
    assert watch.events == [("confirmed", TEXT)]
    assert watch.sightings[0].visit.agreeing_frames(0.9) == 3


@pytest.mark.parametrize("passing", ["ABC5678", "WXY1284"])
def test_a_parked_and_a_passing_car_make_two_right_visits(passing):
    parked = Car(1, 320, 80)
    watch = Watch({1: ("WXY1234", 0.95), 200: (passing, 0.95)})
    watch.play(hold(3, parked), drive(2, Car(200, 60, 280), Car(200, 580, 280), parked))
    visits = watch.play(hold(15, parked)).finish()
    assert [(v.text, v.direction) for v in visits] == [("WXY1234", None), (passing, "right")]


def test_two_similar_plates_that_come_together_are_two_visits():
    watch = Watch({1: ("WXY1234", 0.7), 200: ("WXY1235", 0.7)})
    visits = watch.play(hold(2, Car(1, 140), Car(200, 500))).finish()
    assert sorted(visit.text for visit in visits) == ["WXY1234", "WXY1235"]


@pytest.mark.parametrize("gap", [0, 1.5])
def test_a_fleet_with_running_numbers_is_not_merged(gap):
    watch = Watch({1: ("WXY1234", 0.95), 200: ("WXY1235", 0.95)}).play(arrival(), hold(gap))
    visits = watch.play(drive(1, Car(200, *FAR[1:]), Car(200))).finish()
    assert [visit.text for visit in visits] == ["WXY1234", "WXY1235"]


def test_a_run_of_sure_misreads_along_one_path_is_one_visit():
    watch = Watch({1: ("WXY1234", 0.95), 2: ("WXY1284", 0.95)})
    watch.play(drive(0.5, Car(2, 60), Car(2, 300)), drive(0.6, Car(1, 360), Car(1, 590)))
    assert [visit.text for visit in watch.finish()] == ["WXY1234"]


def test_cars_nose_to_tail_in_one_place_are_each_logged():
    watch = Watch().play(*(hold(1, Car(number)) for number in (100, 200, 300)))
    assert [visit.text for visit in watch.finish()] == [plate_text(n) for n in (100, 200, 300)]


@pytest.mark.parametrize("wrong", ["WXY1284", "WXY123", "1234", "QQ77"])
def test_two_wrong_frames_then_six_right_give_the_right_text_with_its_own_picture(wrong):
    watch = Watch({1: ("WXY1234", 0.8), 2: (wrong, 0.7)})
    (visit,) = watch.play(hold(0.2, Car(2)), hold(0.6, Car(1)), hold(5)).finish()
    shot = [change.shot for change in watch.changes if change.shot][-1]
    assert visit.text == shot.plate.text == "WXY1234"
    assert watch.reader.read(shot.frame.image) == [shot.plate]


def test_a_vote_that_turns_updates_the_same_visit_and_its_picture():
    watch = Watch({1: ("WXY1234", 0.8), 2: ("WXY1284", 0.9)})
    (visit,) = watch.play(hold(0.3, Car(2)), hold(1, Car(1))).finish()
    assert watch.events == [("confirmed", "WXY1284"), ("updated", "WXY1234"), ("ended", "WXY1234")]
    assert watch.changes[1].shot.plate.text == "WXY1234"
    assert set(visit.readings) == {"WXY1234", "WXY1284"}


@pytest.mark.parametrize(("first", "second"), [(0.95, 0.6), (0.6, 0.95), (0.6, 0.6)])
def test_a_misread_after_a_gap_is_not_a_second_visit(first, second):
    right, wrong = "WXY1234", "WXY1284"
    names = (right, wrong) if first >= second else (wrong, right)
    watch = Watch({1: (names[0], first), 2: (names[1], second)})
    watch.play(hold(0.8, NEAR), hold(2, NEAR, cover=PERSON), hold(0.6, Car(2, 360)))
    assert [visit.text for visit in watch.finish()] == [right]


def test_half_of_a_plate_behind_a_post_is_not_another_vehicle():
    watch = Watch({1: ("WXY1234", 0.99), 2: ("1234", 0.99)})
    watch.play(hold(1, NEAR), hold(2, NEAR, cover=PERSON), hold(0.5, Car(2)))
    assert [visit.text for visit in watch.finish()] == ["WXY1234"]


@pytest.mark.parametrize(
    ("frames", "confidence", "visits"), [(1, 0.9, 0), (2, 0.6, 0), (1, 0.99, 1), (2, 0.95, 1)]
)
def test_a_glimpse_counts_only_if_it_is_sure(frames, confidence, visits):
    watch = Watch({1: (TEXT, confidence)}).play(hold(3), hold(frames / 10, NEAR), hold(6))
    assert len(watch.visits) == visits


def test_doubtful_lettering_that_flickers_makes_no_visit_but_a_steady_dirty_plate_does():
    watch = Watch({1: ("SALE", 0.7), 200: ("WXY1234", 0.6)})
    watch.play(*[hold(0.3, Car(1)) + hold(0.4)] * 20, hold(0.6, Car(200)))
    assert [visit.text for visit in watch.finish()] == ["WXY1234"]


@pytest.mark.parametrize(("cover", "seconds"), [(PERSON, 300), (LORRY, 15)])
def test_a_parked_car_stays_one_visit_while_it_is_hidden(cover, seconds):
    watch = Watch().play(arrival(), hold(3, NEAR), hold(seconds, NEAR, cover=cover), hold(3, NEAR))
    assert watch.events == [("confirmed", TEXT)]


def test_a_car_that_has_stood_for_long_stays_one_visit_through_the_dark():
    dark = [np.zeros((HEIGHT, WIDTH), np.uint8)] * 2000
    watch = Watch().play(arrival(), hold(120, NEAR), dark, hold(3, NEAR))
    assert watch.events == [("confirmed", TEXT)]


def test_a_car_that_was_given_up_while_hidden_has_not_arrived_when_it_shows():
    watch = Watch().play(arrival(), hold(3, NEAR), hold(40, NEAR, cover=LORRY), hold(3, NEAR))
    assert [visit.standing for visit in watch.finish()] == [False, True]


@pytest.mark.parametrize("leaving", [drive(1, NEAR, FAR), []], ids=["driving", "at a cut"])
def test_a_car_that_leaves_and_returns_is_two_visits(leaving):
    watch = Watch().play(arrival(), hold(3, NEAR), leaving, hold(4))
    assert watch.events == [("confirmed", TEXT), ("ended", TEXT)]
    assert [visit.standing for visit in watch.play(hold(2, NEAR)).finish()] == [False, False]


def test_a_car_that_left_unseen_is_a_new_visit_when_it_drives_in_again():
    watch = Watch().play(hold(60, NEAR), hold(15), drive(1, FAR, NEAR))
    assert [visit.standing for visit in watch.finish()] == [True, False]


def test_a_car_standing_at_the_start_is_logged_once_as_standing():
    (visit,) = Watch().play(hold(30, NEAR)).finish()
    assert visit.standing


def test_a_car_standing_at_the_start_is_standing_even_if_it_is_first_read_much_later():
    watch = Watch().play([scene(NEAR) // 2] * 300)  # too dim for the reader
    assert not watch.visits
    (visit,) = watch.play(hold(2, NEAR)).finish()
    assert visit.standing


def test_the_next_car_in_the_place_of_a_standing_one_has_arrived():
    visits = Watch().play(hold(3, Car(1)), hold(2), hold(2, Car(3))).finish()
    assert [visit.standing for visit in visits] == [True, False]


def test_a_reconnect_keeps_the_visit_and_makes_all_in_view_standing():
    watch = Watch().play(arrival())
    assert not watch.sightings[-1].visit.standing
    watch.time, watch.connection = watch.time + 600, 1
    visits = watch.play(hold(2, NEAR, Car(200, 520, 80))).finish()
    assert [(v.text, v.standing) for v in visits] == [(TEXT, True), (plate_text(200), True)]


def test_a_stream_may_come_back_at_another_size():
    watch = Watch().play(arrival(), hold(2, NEAR), [np.zeros((90, 120), np.uint8)] * 300)
    assert watch.events == [("confirmed", TEXT), ("ended", TEXT)]


def test_a_parked_car_is_the_same_visit_after_a_restart():
    (before,) = Watch().play(arrival(), hold(9, NEAR)).finish(resumable=True)
    watch = Watch(resumed=[before])
    watch.wall_offset += 3600
    (after,) = watch.play(hold(12, NEAR, cover=LORRY), hold(3, NEAR)).finish()
    assert watch.events == [("ended", TEXT)]
    assert (after.id, after.first_seen, after.standing) == (before.id, before.first_seen, True)
    assert after.last_seen > before.last_seen + 3600


def test_a_car_that_left_during_a_restart_ends_when_it_was_last_seen():
    (before,) = Watch().play(hold(5, NEAR)).finish(resumable=True)
    watch = Watch(resumed=[before]).play(hold(25))
    assert watch.events == [("ended", TEXT)]
    assert watch.visits[0].last_seen == before.last_seen


def test_a_clock_set_back_does_not_end_a_visit_before_it_began():
    watch = Watch().play(hold(2, NEAR))
    watch.wall_offset -= 86400
    (visit,) = watch.play(hold(2, NEAR)).finish()
    assert visit.last_seen >= visit.first_seen


@pytest.mark.parametrize(
    ("start", "end", "direction"),
    [
        (FAR, NEAR, "approaching"),
        (NEAR, FAR, "receding"),
        (Car(1, 80), Car(1, 560, 230), "right"),
        (Car(1, 560), Car(1, 80, 230, 90), "left"),
        (NEAR, Car(1, 330, 224, 88), None),
    ],
)
def test_direction(start, end, direction):
    (visit,) = Watch().play(drive(2, start, end)).finish()
    assert visit.direction == direction


def test_a_still_scene_is_mostly_skipped_in_spite_of_sensor_noise():
    rng, still = np.random.default_rng(0), scene()
    noisy = [
        (still + rng.normal(0, 4, still.shape)).clip(0, 255).astype(np.uint8) for _ in range(7)
    ]
    watch = Watch().play(noisy * 50)
    assert watch.reader.calls <= 350 / 15
    calls = watch.reader.calls
    assert watch.play(drive(1, FAR, NEAR)).reader.calls == calls + 10


def test_a_zone_limits_what_is_logged_and_keeps_frame_coordinates():
    right_half = tuple((1 - x, y) for x, y in LEFT_HALF)
    watch = Watch(scene=SceneConfig(zone=right_half))
    (visit,) = watch.play(hold(1, Car(1, 305, 60), Car(200, 335, 280))).finish()
    assert visit.text == plate_text(200)  # whole, though it lies across the zone's edge
    assert visit.box.centre == pytest.approx((335, 280), abs=1)


def test_a_masked_overlay_makes_no_visit_and_does_not_wake_the_nets():
    watch = Watch(scene=SceneConfig(masks=(LEFT_HALF,)))
    assert not watch.play(*(hold(1, Car(second, 150)) for second in range(30))).finish()
    assert watch.reader.calls <= 20
