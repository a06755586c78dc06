import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.drawing import GREEN, SHEET_WIDTH, annotate, sheet
from edge_lpr.explain import MAX_STAGES, explain
from edge_lpr.types import Box, Plate

SIDES = st.integers(1, 300)


@given(SIDES, SIDES, st.builds(Box, st.integers(-50, 300), st.integers(-50, 300), SIDES, SIDES))
def test_any_box_is_labelled_on_a_copy(height, width, box):
    frame = np.zeros((height, width), np.uint8)
    drawn = annotate(frame, [Plate("WXY1234", 0.9, box)])
    assert drawn.shape == (height, width, 3)
    assert (drawn == GREEN).all(axis=2).any()
    assert not frame.any()


def test_a_sheet_takes_pictures_of_any_shape():
    shapes = [(1, 1), (0, 5), (3, 5000), (3000, 2, 3), (48, 128), (2000, 4000)]
    page = sheet(("a long caption " * 9, np.full(shape, 77, np.uint8)) for shape in shapes)
    assert page.shape[1:] == (SHEET_WIDTH, 3)
    assert (page == 77).all(axis=2).sum() > 1200 * 600


def test_explain_keeps_each_stage_as_it_was_and_bounds_their_number():
    def read(frame, trace):
        reused = np.zeros((10, 10), np.uint8)
        for level in range(100, 100 + MAX_STAGES + 20):
            reused[:] = level
            trace("stage", reused)
        return []

    plates, page = explain(read, np.zeros((40, 60), np.uint8))
    areas = np.bincount(page[:, :, 0].ravel(), minlength=256)[100:200]
    assert plates == []
    assert (areas >= 3600).tolist() == [True] * MAX_STAGES + [False] * 20
