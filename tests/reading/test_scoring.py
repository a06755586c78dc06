from pathlib import Path

import numpy as np
import pytest

from edge_lpr.drawing import SHEET_WIDTH
from edge_lpr.images import save_image
from edge_lpr.types import Box, Plate
from model_build.breakdown import Group, break_down
from model_build.clips import Clip, score_clip
from model_build.dataset import Example, Label
from model_build.misses import misses_sheet
from model_build.render.road import road_scene
from model_build.scoring import Outcome, Score, evaluate

HERE = Box(0, 0, 100, 20)


def outcome(labels, returned):
    example = Example(Path("x.jpg"), "test", tuple(Label(text, HERE) for text in labels))
    return Outcome(example, tuple(Plate(text, 1.0, HERE) for text in returned))


@pytest.mark.parametrize(
    ("labels", "returned", "right_labelled_misread_stray_false"),
    [
        (["ABO10"], ["AB01O"], (1, 1, 0, 0, 0)),
        (["AB1"], [], (0, 1, 0, 0, 0)),
        (["AB1"], ["AB7"], (0, 1, 1, 1, 0)),
        (["AB1"], ["AB1", "XY2"], (1, 1, 0, 1, 0)),
        (["AB1", "CD2"], ["AB1"], (1, 2, 0, 0, 0)),
        (["AB1", "CD2"], ["XY2"], (0, 2, 2, 1, 0)),
        ([], ["STOP", "EXIT"], (0, 0, 0, 0, 2)),
        ([None], ["AB1"], (0, 0, 0, 0, 0)),
    ],
)
def test_the_scoring_rules(labels, returned, right_labelled_misread_stray_false):
    score = Score((outcome(labels, returned),))
    counts = score.right, score.labelled, score.misread, score.stray, score.false_plates
    assert counts == right_labelled_misread_stray_false


class DayReader:
    def __init__(self, label):
        self.label = label

    def read(self, frame):
        return [Plate(self.label.text, 1, self.label.box)] if frame.mean() > 60 else []


def test_misses_are_broken_down_and_drawn(tmp_path):
    day, (one_row,) = road_scene(1280, 720, ("WXY 1234",))
    night, (two_rows,) = road_scene(480, 360, ("BM/739",))
    save_image(tmp_path / "day.jpg", day)
    save_image(tmp_path / "night.jpg", night // 3)
    examples = [
        Example(tmp_path / "day.jpg", "test", (one_row,)),
        Example(tmp_path / "night.jpg", "test", (two_rows,)),
    ]
    outcomes = evaluate(DayReader(one_row), examples).outcomes
    assert break_down(outcomes) == [
        Group("width", "under 60 px", 0, 1),
        Group("width", "100 to 199 px", 1, 1),
        Group("length", "5", 0, 1),
        Group("length", "7", 1, 1),
        Group("rows", "one", 1, 1),
        Group("rows", "two", 0, 1),
        Group("light", "day", 1, 1),
        Group("light", "night", 0, 1),
    ]
    assert np.ptp(misses_sheet(outcomes[:1])) == 0
    assert misses_sheet(outcomes).shape[1] == SHEET_WIDTH
    assert misses_sheet(outcomes).shape[0] > 100


@pytest.mark.parametrize(
    ("logged", "right_stray_twice"),
    [
        (["WXY1O34", "JRT5827"], (2, 0, 0)),
        (["WXY1034", "BMK7392"], (1, 0, 0)),
        (["WXY1034", "JRT5827", "WXY1034"], (2, 0, 1)),
        (["XY1084", "WXY1034", "STOP"], (1, 2, 1)),
    ],
)
def test_the_scoring_rules_for_clips(logged, right_stray_twice):
    score = score_clip(Clip("a.mp4", ["WXY1034", "JRT5827"], optional=["BMK7392"]), logged)
    assert (score.right, score.stray, score.logged_twice) == right_stray_twice
