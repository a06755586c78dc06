import shutil
from random import Random

import numpy as np
import pytest

from edge_lpr import Box, ModelError, Plate, PlateReader
from edge_lpr.vision.neural.judge import THRESHOLD, WEIGHTS_NAME, Weights, chance
from edge_lpr.vision.stages import Candidate
from edge_lpr.vision.tflite import BUNDLED_MODELS
from model_build.dataset import DatasetError
from model_build.neural.calibration import Case, curves, fit

FRAME, BOX = np.zeros((200, 400), np.uint8), Box(100, 80, 160, 40)


def weigh(monkeypatch, text="WXY1234", located=0.99, read=0.9999, region=None):
    """The confidence, and the second opinions that were asked for."""
    judge, asked = PlateReader(region).pipeline.judge, []
    for name in ("verify", "testify"):
        monkeypatch.setattr(judge, name, lambda *_, name=name: asked.append(name) or 0.0)
    plate = Plate(text, read, BOX, (read,))
    return judge.weigh(FRAME, Candidate(BOX, located), plate), asked


def test_a_clear_plate_and_a_hopeless_one_need_no_second_opinion(monkeypatch):
    assert weigh(monkeypatch) == (pytest.approx(1, abs=0.03), [])
    assert weigh(monkeypatch, read=0.02) == (pytest.approx(0, abs=0.1), [])


def test_a_doubtful_place_is_verified_and_a_doubtful_text_witnessed(monkeypatch):
    assert "verify" in weigh(monkeypatch, located=0.6)[1]
    assert "testify" in weigh(monkeypatch, read=0.36)[1]


def test_a_word_needs_a_likelier_place_than_a_number(monkeypatch):
    assert weigh(monkeypatch, "PARKING", 0.75)[0] < THRESHOLD < weigh(monkeypatch, located=0.75)[0]
    assert weigh(monkeypatch, "PARKING")[0] > 0.9


def test_a_format_vouches_for_a_short_plate(monkeypatch):
    alone, vouched = (weigh(monkeypatch, "W1", 0.8, region=each)[0] for each in (None, "my"))
    assert alone < vouched - 0.2


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 9}', "version 9")],
)
def test_damaged_weights_are_named(tmp_path, content, cause):
    shutil.copytree(BUNDLED_MODELS, tmp_path, dirs_exist_ok=True)
    (tmp_path / WEIGHTS_NAME).write_text(content)
    with pytest.raises(ModelError, match=f"{WEIGHTS_NAME}.*{cause}"):
        PlateReader(models=tmp_path)


def drawn_cases(count):
    """Truth is drawn from known weights: 2 for place, 1 for text and verifier, 0 for witness."""
    rng = Random(0)
    for _ in range(count):
        place, text, verifier, witness = (rng.gauss(0.5, 1) for _ in range(4))
        is_plate = rng.random() < chance(2 * place + verifier)
        is_right = is_plate and rng.random() < chance(text)
        yield Case({"located": place}, {"read": text}, verifier, witness, is_plate, is_right)


def test_calibration_recovers_known_weights(tmp_path):
    cases = list(drawn_cases(6000))
    fit(cases).save(tmp_path / WEIGHTS_NAME)
    weights = Weights.load(tmp_path / WEIGHTS_NAME)
    found = weights.place["located"], weights.text["read"], weights.verifier, weights.witness
    assert found == pytest.approx((2, 1, 1, 0), abs=0.15)
    by_opinions = curves(cases)
    assert by_opinions[True, False].at_right(2000)[2] < by_opinions[False, False].at_right(2000)[2]


def test_too_few_cases_are_refused():
    with pytest.raises(DatasetError, match="too few"):
        fit(list(drawn_cases(30)))
