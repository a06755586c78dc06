from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.similar import edit_distance, within_one_edit
from edge_lpr.types import Box, Plate
from edge_lpr.visits.vote import Vote

TEXTS = st.text("AB12", min_size=1, max_size=6)


def vote_on(*readings):
    vote = Vote()
    for text, confidence in readings:
        vote.add(Plate(text, confidence, Box(0, 0, 80, 20)))
    return vote


def test_the_right_text_can_win_though_no_frame_read_it():
    vote = vote_on(("MXY1234", 0.7), ("WXY1284", 0.7), ("WXV1234", 0.7))
    assert (vote.text, vote.agreeing_frames) == ("WXY1234", 2)


def test_one_sharp_frame_outweighs_a_few_blurred_ones():
    assert vote_on(*[("WXY1284", 0.55)] * 4, ("WXY1234", 0.99)).text == "WXY1234"


def test_a_split_vote_is_less_sure():
    assert vote_on(("AB1", 0.9), ("AB1", 0.8)).confidence == 0.9
    assert vote_on(("AB1", 0.9), ("AB2", 0.9)).confidence == 0.45


@given(st.lists(st.tuples(TEXTS, st.floats(0, 1)), min_size=1, max_size=80))
def test_any_readings_give_a_backed_text_in_bounded_memory(readings):
    vote = vote_on(*readings)
    assert 1 <= vote.agreeing_frames <= vote.frames == len(readings)
    assert 0 <= vote.confidence <= max(confidence for _, confidence in readings)
    assert len(vote.readings) <= 16


@given(TEXTS, st.lists(TEXTS, max_size=10), st.randoms())
def test_a_majority_wins_in_any_order(text, others, rng):
    readings = [text] * (len(others) + 1) + others
    rng.shuffle(readings)
    assert vote_on(*((reading, 0.8) for reading in readings)).text == text


@given(TEXTS, TEXTS)
def test_the_two_measures_of_likeness_agree(first, second):
    assert (second in within_one_edit(first)) == (edit_distance(first, second) <= 1)
    assert edit_distance(first, second) == edit_distance(second, first)
