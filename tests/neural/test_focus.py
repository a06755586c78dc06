from collections import Counter
from random import Random

import cv2
from typer.testing import CliRunner

from edge_lpr.vision.tflite import BUNDLED_MODELS
from model_build.cli.main import app
from model_build.dataset import Example, Label
from model_build.neural import reader_samples
from model_build.neural.focus import FocusedSampler
from model_build.neural.pictures import Pictures
from model_build.render.plates import clean_plate


def test_a_plate_that_the_models_miss_is_drawn_more_often(tmp_path, monkeypatch):
    for share in ("RENDERED_SHARE", "RESPELLED_SHARE", "NON_PLATE_SHARE"):
        monkeypatch.setattr(reader_samples, share, 0)
    cv2.imwrite(str(path := tmp_path / "plate.png"), clean_plate("WXY 1234"))
    labels = Label("WXY1234", None), Label("BMK7392", None)
    pictures = Pictures([Example(path, "site", (label,)) for label in labels])
    sample, rng = FocusedSampler(BUNDLED_MODELS), Random(0)
    drawn = Counter(reader_samples.spelled(sample(rng, pictures)[1]) for _ in range(250))
    assert drawn["BMK7392"] > 3 * drawn["WXY1234"] > 0


def test_only_the_reader_can_focus(tmp_path):
    result = CliRunner().invoke(app, ["train", "locator", str(tmp_path), "--focus-on", "models"])
    assert result.exit_code == 2
    assert "reader only" in result.output
