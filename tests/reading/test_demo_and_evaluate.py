"""`edge-lpr demo` and `model-build evaluate`, with the bundled models."""

import json
import os
from pathlib import Path

from edge_lpr.demo import DEMO_CLIP
from edge_lpr.images import load_image
from model_build.dataset import load_examples, split
from tests.reading.photos import json_lines, run, save_scene

DEMO_TEXTS = ["WXY1234", "JRT5827", "BMK7392", "VEA618"]


def write_labels(folder, lines):
    folder.mkdir(exist_ok=True)
    (folder / "labels.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def test_the_demo_logs_each_car_once_and_ignores_the_units_config(tmp_path):
    (tmp_path / "config.toml").write_text("this must not be read")
    env = {**os.environ, "TMPDIR": str(tmp_path), "EDGE_LPR_CONFIG": str(tmp_path / "config.toml")}
    done = run("demo", env=env)
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    assert [row[2] for row in rows] == DEMO_TEXTS
    for row in rows:
        assert Path(row[-1]).is_relative_to(tmp_path)
        assert load_image(row[-1]).size


def test_evaluate_scores_pictures_and_clips(tmp_path):
    save_scene(tmp_path / "photos/a.jpg")
    labels = [[{"text": "wxy 1234"}], [{"text": "WXY1284"}], []]
    write_labels(tmp_path / "photos", [{"image": "a.jpg", "plates": plates} for plates in labels])
    write_labels(tmp_path / "clips", [{"video": str(DEMO_CLIP), "visits": [*DEMO_TEXTS, "W1"]}])
    options = "--region", "my", "--breakdown", "--misses", "misses.jpg", "--format", "json"
    done = run("evaluate", "photos", "clips", *options, program="model_build", cwd=tmp_path)
    photos, *groups, clip, _ = json_lines(done.stdout)
    counts = "labelled", "right", "misread", "stray", "false_plates"
    assert [photos[count] for count in counts] == [2, 1, 1, 1, 1]
    assert {"by": "length", "group": "7", "right": 1, "labelled": 2} in groups
    assert (clip["right"], clip["missed"], clip["logged_twice"]) == (4, ["W1"], 0)
    assert load_image(tmp_path / "misses.jpg").shape[0] > 100


def test_evaluate_keeps_to_the_validation_part(tmp_path):
    save_scene(tmp_path / "a.jpg", plates=0)
    write_labels(tmp_path, [{"image": "a.jpg", "plates": [{"text": f"W{n}"}]} for n in range(64)])
    held_out = len(split(load_examples([tmp_path]))[1])
    done = run("evaluate", tmp_path, "--validation", program="model_build")
    assert 0 < held_out < 64
    assert f" 0/{held_out} (0.0%) " in done.stdout
