"""Floors on the real sets, a plate or two under today's scores: rounding differs by machine."""

from edge_lpr import PlateReader
from model_build.dataset import load_examples
from model_build.scoring import evaluate

FLOORS = {"my-road": 54, "my-photos": 68, "eu": 53, "us": 100, "br": 51}


def score(real_data, name, cropped=False):
    reader = PlateReader("my" if name.startswith("my-") else None)
    return evaluate(reader, load_examples([real_data / "dev" / name]), cropped)


def test_scenes(real_data):
    scores = {name: score(real_data, name) for name in FLOORS}
    assert {name: s.right for name, s in scores.items() if s.right < FLOORS[name]} == {}
    assert sum(each.misread for each in scores.values()) <= 9
    assert sum(each.stray for each in scores.values()) < 0.2 * 343


def test_crops(real_data):
    assert score(real_data, "my-crops", cropped=True).right >= 140


def test_signs_and_logos(real_data):
    assert score(real_data, "no-plates").false_plates <= 1
