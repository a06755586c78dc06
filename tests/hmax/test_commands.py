import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from edge_lpr.cli.main import app as edge_lpr
from edge_lpr.errors import EdgeLprError
from model_build.cli.main import app as model_build
from tests.hmax.shapes import KINDS, draw, write_classes


def run(app, *arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hmax")
    write_classes(folder / "train", KINDS, range(6))
    write_classes(folder / "test", KINDS, range(10, 13))
    options = "--patches", 96, "--out", folder / "m.tflite", "--pictures", folder / "pictures"
    assert run(model_build, "hmax", "train", folder / "train", *options).exit_code == 0
    return folder


def test_training_draws_its_pictures(work):
    for name in "filters.png", "patches.png":
        assert cv2.imread(str(work / "pictures" / name)).std() > 10


def test_evaluate_counts_each_class_and_names_the_mix_ups(work, tmp_path):
    shutil.copytree(work / "test", tmp_path / "test")
    cv2.imwrite(str(tmp_path / "test/house/wrong.png"), draw("wheel", 10))
    options = "--model", work / "m.tflite", "--format", "json"
    rows = lines(run(model_build, "hmax", "evaluate", tmp_path / "test", *options).stdout)
    assert [(row["class"], row["right"], row["pictures"], row["mistaken_for"]) for row in rows] == [
        ("house", 3, 4, "wheel 1"),
        ("ladder", 3, 3, ""),
        ("wheel", 3, 3, ""),
        ("(all)", 9, 10, ""),
    ]


def test_evaluate_refuses_a_class_that_the_model_lacks(work, tmp_path):
    write_classes(tmp_path, ["background"], [0])
    with pytest.raises(EdgeLprError, match="no such class; it knows house, ladder, wheel"):
        run(model_build, "hmax", "evaluate", tmp_path, "--model", work / "m.tflite")


def test_classify_names_bad_files_and_goes_on_without_the_host_tools(work, tmp_path):
    cv2.imwrite(str(tmp_path / "tiny.png"), np.zeros((8, 8), np.uint8))
    (tmp_path / "empty.jpg").touch()
    script = (
        "import sys; sys.modules.update(tensorflow=None, sklearn=None, model_build=None);"
        "from edge_lpr.cli.main import main; main()"
    )
    arguments = [tmp_path, work / "test", "--model", work / "m.tflite", "--format", "json"]
    done = subprocess.run(
        [sys.executable, "-c", script, "classify", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "tiny.png: 8x8 pixels is too small" in done.stderr
    assert "empty.jpg: the file is empty" in done.stderr
    rows = lines(done.stdout)
    assert [row["label"] for row in rows] == [kind for kind in KINDS for _ in range(3)]
    assert list(rows[0]) == ["source", "label", "score"]


def test_a_features_only_model_gives_c2_for_a_piped_picture(work, tmp_path):
    folders, model = [work / "train" / kind for kind in KINDS[:2]], tmp_path / "c2.tflite"
    options = "--method", "hmax", "--patches", 7, "--features-only", "--out", model
    run(model_build, "hmax", "train", *folders, *options)
    picture = (work / "test/wheel/10.png").read_bytes()
    done = run(edge_lpr, "classify", "-", "--model", model, "--format", "json", input=picture)
    features = lines(done.stdout)[0]["features"]
    assert len(features) == 7
    assert 0 <= min(features) < max(features) <= 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "van").mkdir(), "van: this class folder has no pictures"),
        (lambda root: shutil.rmtree(root / "wheel"), "house is the only class"),
        (lambda root: (root / "wheel/0.png").unlink(), "needs 2 pictures, and has 1"),
        (lambda root: (root / "wheel/1.png").write_text("no"), "wheel/1.png: "),
        (
            lambda root: cv2.imwrite(str(root / "wheel/2.png"), np.zeros((9, 60), np.uint8)),
            "2.png: 60x9 pixels is too small",
        ),
        (shutil.rmtree, "no such folder"),
    ],
)
def test_classes_that_cannot_be_trained_on_are_named(spoil, cause, tmp_path):
    spoil(write_classes(tmp_path / "classes", ["house", "wheel"], range(2)))
    with pytest.raises(EdgeLprError, match=cause):
        run(model_build, "hmax", "train", tmp_path / "classes", "--out", tmp_path / "m.tflite")
    assert not (tmp_path / "m.tflite").exists()


def test_the_study_runs_on_any_class_folders(tmp_path):
    folder = write_classes(tmp_path / "classes", ["background", "wheel"], range(6))
    options = "--sizes", "2,4", "--splits", 2, "--patches", 32, "--patch-counts", 8
    done = run(model_build, "study", "hmax", folder, "--out", tmp_path, *options)
    results = lines((tmp_path / "hmax-results.jsonl").read_text())
    usual = {r["method"]: r["accuracies"] for r in results if (r["size"], r["patches"]) == (4, 32)}
    assert len(usual) == 10
    assert all(method in done.stdout and len(each) == 2 for method, each in usual.items())
    assert min(usual["DPHMAX"] + usual["DPHMAX, pyramid, int8"]) == 1
    assert {r["method"] for r in results if r["patches"] == 8} == {"HMAX", "DPHMAX"}
    assert len(list(tmp_path.glob("hmax-*.png"))) == 2


@pytest.mark.parametrize(
    ("kinds", "options", "cause"),
    [
        (["wheel", "house"], [], "--background"),
        (["background"], [], "only class"),
        (["wheel", "background"], [], "needs 51 pictures, and has 2"),
        (["wheel", "background"], ["--sizes", "ten"], "--sizes takes numbers"),
    ],
)
def test_a_study_that_cannot_run_says_why(kinds, options, cause, tmp_path):
    with pytest.raises(EdgeLprError, match=cause):
        run(model_build, "study", "hmax", write_classes(tmp_path, kinds, range(2)), *options)
