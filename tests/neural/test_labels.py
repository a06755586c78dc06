"""Mending the training labels, and dwelling on the hard ones."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import cv2
import pytest

from edge_lpr.vision.tflite import BUNDLED_MODELS
from model_build.corrections import corrected
from model_build.dataset import DatasetError, Example, Label
from model_build.neural.focus import EMPHASIS, focus
from model_build.neural.pictures import Pictures
from model_build.render.plates import clean_plate


def test_a_correction_changes_one_text_of_one_picture(tmp_path):
    (path := tmp_path / "fixes.csv").write_text(
        "image,was,text\nroad/1.jpg,DWB5899,iwb-5899\nroad/2.jpg,AB1,\n"
    )
    plates = (Label("DWB5899", None), Label("AB1", None))
    examples = [Example(Path(f"/data/road/{n}.jpg"), "road", plates) for n in (1, 2, 3)]
    texts = [[label.text for label in each.plates] for each in corrected(examples, path)]
    assert texts == [["IWB5899", "AB1"], ["DWB5899", None], ["DWB5899", "AB1"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("file,old,new\na/1.jpg,A,B\n", "image,was,text"), ("image,was,text\na/1.jpg,A,?\n", "plate")],
)
def test_bad_corrections_are_named(tmp_path, content, cause):
    (path := tmp_path / "fixes.csv").write_text(content)
    with pytest.raises(DatasetError, match=cause):
        corrected([], path)


def test_a_plate_that_the_models_miss_is_drawn_more_often(tmp_path):
    cv2.imwrite(str(path := tmp_path / "plate.png"), clean_plate("WXY 1234"))
    easy = Example(path, "site", (Label("WXY1234", None),))
    pictures = Pictures([easy, replace(easy, plates=(Label("BMK7392", None),))])
    focus(pictures, BUNDLED_MODELS)
    rng = Random(0)
    drawn = Counter(pictures.crops.draw(rng).text for _ in range(3000))
    assert drawn["BMK7392"] / drawn["WXY1234"] == pytest.approx(EMPHASIS, rel=0.2)
