from random import Random
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_lpr import PlateReader
from edge_lpr.types import Box
from edge_lpr.vision.hmax import run_on_grey
from edge_lpr.vision.stages import Candidate, Reading
from edge_lpr.vision.tflite import ModelFolder
from edge_lpr.vision.verifier import Verifier, plate_view
from model_build.dataset import DatasetError, Example, Label, load_examples, split
from model_build.hmax import verifier as training
from model_build.hmax.mining import HEIGHT, WIDTH, mine
from model_build.hmax.training import train
from model_build.render.road import road_scene


@pytest.fixture(scope="module")
def verifier():
    return Verifier(ModelFolder())


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp("scenes"), []
    for seed in range(24):
        frame, labels = road_scene(640, 360, plates=2, seed=seed)
        cv2.imwrite(str(folder / f"{seed}.png"), frame)
        examples.append(Example(folder / f"{seed}.png", "road", tuple(labels)))
    return examples


@pytest.fixture(scope="module")
def samples(scenes):
    return training.collect(scenes * 3, {}, seed=0)


def test_a_plate_passes_in_either_polarity_and_in_the_dark(verifier):
    for seed in range(5):
        frame, (label,) = road_scene(1280, 720, plates=1, seed=seed)
        score = verifier.score(frame, label.box)
        assert score > 0 > verifier.score(frame, label.box._replace(x=5, y=5))
        assert verifier.score(255 - frame, label.box) == pytest.approx(score, abs=0.2)
        assert verifier.score(frame // 4, label.box) == pytest.approx(score, abs=0.3)


@pytest.mark.parametrize("box", [Box(0, 0, 1, 1), Box(0, 0, 200, 100), Box(190, 95, 60, 20)])
def test_a_blank_box_of_any_size_or_place_is_no_plate(verifier, box):
    assert verifier.score(np.zeros((100, 200), np.uint8), box) < 0


def test_mining_leaves_out_what_may_be_a_plate(tmp_path):
    scene = np.random.default_rng(0).integers(256, size=(300, 400), dtype=np.uint8)
    cv2.imwrite(str(tmp_path / "scene.png"), scene)
    plate, half_on = Box(20, 20, 90, 30), Box(80, 20, 90, 30)
    unlabelled, sign = Box(200, 120, 90, 30), Box(200, 220, 90, 30)
    found = [Candidate(box, 0.9) for box in (plate, half_on, unlabelled, sign)]
    engine = SimpleNamespace(
        locator=SimpleNamespace(locate=lambda frame: found),
        reader=SimpleNamespace(
            read=lambda frame, c: Reading([[("A", 0.3 if c.box == sign else 1)]] * 6, c.box)
        ),
    )
    example = Example(tmp_path / "scene.png", "", (Label(None, plate),))
    mined = [each for each in mine(example, {"e": engine}, Random(0)) if each.origin == "e"]
    assert [each.is_plate for each in mined] == [True, False]
    np.testing.assert_array_equal(mined[1].view, plate_view(scene, sign, WIDTH, HEIGHT))


def test_a_trained_verifier_gives_its_float_margins(samples, tmp_path, monkeypatch):
    models = []
    monkeypatch.setattr(training, "train", lambda *given: models.append(train(*given)) or models[0])
    training.train_verifier(samples[::2], tmp_path, seed=0)
    views, dictionary = [sample.view for sample in samples[1::2]], models[0].dictionary
    margins = models[0].linear.margins(dictionary.features(dictionary.front_end.c1_of_all(views)))
    saved = ModelFolder(tmp_path).load("verifier")
    np.testing.assert_allclose([run_on_grey(saved, v)[0] for v in views], margins[:, 1], atol=0.15)


def test_a_trained_verifier_tells_rendered_plates_from_lettering(scenes, tmp_path):
    samples = training.collect(scenes * 16, {}, seed=0)  # only about one in nine is lettering
    training.train_verifier(samples[::2], tmp_path, seed=0)
    (row,) = training.score_origins(tmp_path, samples[1::2])
    assert float(row["ROC_area"]) > 0.7


def test_scenes_with_no_false_candidates_are_refused(samples, tmp_path):
    with pytest.raises(DatasetError, match="0 false candidates"):
        training.train_verifier([each for each in samples if each.is_plate], tmp_path, seed=0)


def test_the_bundled_model_sorts_real_candidates(real_data):
    _, validation = split(load_examples([real_data / "train" / "scenes"]))
    engines = {"classic": PlateReader(engine="classic").pipeline}
    samples = training.collect(validation[::3], engines, seed=0)
    real = [sample for sample in samples if sample.origin == "classic"]
    (row,) = training.score_origins(ModelFolder().folder, real)
    assert float(row["ROC_area"]) > 0.95
