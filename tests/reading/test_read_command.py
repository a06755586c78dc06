"""`edge-lpr read`, with the bundled models."""

import os
import pty
import shutil
import subprocess
from contextlib import suppress

import PIL.Image
import pytest

from edge_lpr import Box, ImageError, ModelError, PlateReader
from edge_lpr.images import load_image
from edge_lpr.vision.tflite import BUNDLED_MODELS
from tests.reading.photos import command, json_lines, run, save_scene, save_turned, scene


def texts(photo):
    return [plate["text"] for plate in photo["plates"]]


def test_json_gives_a_line_a_picture_and_goes_on_past_bad_files(tmp_path):
    labels = save_scene(tmp_path / "a kereta 车.jpg", plates=3, width=1280, height=720)
    (tmp_path / "b.jpg").touch()
    save_scene(tmp_path / os.fsdecode(b"c\xff.jpg"), plates=0)
    done = run("read", ".", "absent\x1b[2J.png", "--format", "json", cwd=tmp_path)
    cars, empty = json_lines(done.stdout)
    assert (cars["source"], cars["width"], cars["height"]) == ("a kereta 车.jpg", 1280, 720)
    boxes = {plate["text"]: Box(*plate["box"]) for plate in cars["plates"]}
    assert set(boxes) == {label.text for label in labels}
    assert all(boxes[label.text].overlap(label.box) > 0.7 for label in labels)
    assert all(0 < plate["confidence"] <= 1 for plate in cars["plates"])
    assert empty["plates"] == []
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "error: b.jpg: the file is empty",
        "error: absent [2J.png: No such file or directory",
    ]


def test_every_orientation_and_a_48_megapixel_photo_read_alike(tmp_path):
    picture, (label,) = scene()
    for orientation in range(1, 9):
        save_turned(picture, tmp_path / f"{orientation}.jpg", orientation)
    picture.convert("L").resize((8000, 6000), PIL.Image.BILINEAR).save(tmp_path / "large.jpg")
    done = run("read", tmp_path, "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    assert [texts(photo) for photo in json_lines(done.stdout)] == [[label.text]] * 9


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_a_table_with_pictures_leaves_the_inputs_alone(tmp_path, engine):
    save_scene(tmp_path / "day/[red]car.jpg", width=1280, height=720)
    save_scene(tmp_path / "night/[red]car.jpg", plates=0)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.jpg")}
    done = run("read", ".", "--engine", engine, "--annotate", ".", "--explain", ".", cwd=tmp_path)
    heading, day, night = done.stdout.splitlines()
    assert day.split()[:2] == ["day/[red]car.jpg", "WXY1234"]
    assert heading.index("PLATE") == day.index("WXY") == night.index("(no plate)")
    assert {path: path.read_bytes() for path in before} == before
    assert load_image(tmp_path / "day/[red]car.plates.jpg").shape == (720, 1280, 3)
    assert load_image(tmp_path / "night/[red]car.plates.jpg").shape == (480, 640, 3)
    assert load_image(tmp_path / "day/[red]car.explain.jpg").shape[0] > 900


def test_a_cropped_plate_from_a_pipe_in_openalprs_format(tmp_path):
    picture, (label,) = scene()
    x, y, width, height = label.box
    picture.crop((x, y, x + width, y + height)).save(tmp_path / "crop.png")
    with (tmp_path / "crop.png").open("rb") as crop:
        done = run("read", "-", "--cropped", "--region", "my", "--format", "openalpr", stdin=crop)
    (document,) = json_lines(done.stdout)
    (result,) = document["results"]
    assert (document["version"], document["data_type"]) == (2, "alpr_results")
    assert (document["img_width"], document["img_height"]) == (width, height)
    assert document["epoch_time"] > 1e12
    assert (result["plate"], result["matches_template"], result["region"]) == (label.text, 1, "my")
    assert 50 < result["confidence"] <= 100
    top_left, top_right, bottom_right, bottom_left = result["coordinates"]
    assert top_left["x"] == bottom_left["x"] < top_right["x"] == bottom_right["x"]
    assert top_left["y"] == top_right["y"] < bottom_left["y"] == bottom_right["y"]
    assert result["candidates"][0]["plate"] == label.text


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--region", "mars", "unknown region 'mars'"),
        ("--engine", "steam", "unknown engine 'steam'"),
        ("--min-confidence", "80", "from 0 to 1"),
        ("--models", "nowhere", "no such model folder"),
    ],
)
def test_a_bad_setting_is_one_line(option, value, said):
    done = run("read", "a.jpg", "b.jpg", option, value)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert said in done.stderr


def test_a_closed_pipe_ends_the_batch_quietly(tmp_path):
    save_scene(tmp_path / "a.jpg")
    arguments = command("read", *["a.jpg"] * 5000, "--annotate", "out")
    with subprocess.Popen(
        arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert len(list((tmp_path / "out").iterdir())) < 1000


def test_a_long_batch_shows_progress_on_a_terminal_and_keeps_its_output_clean(tmp_path):
    save_scene(tmp_path / "a.jpg", plates=0)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        command("read", *["a.jpg"] * 25, "--format", "json"),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
            while chunk := file.read(4096):
                shown += chunk
        assert len(json_lines(process.stdout.read())) == 25
    assert b"25/25" in shown


def rewrite_version(path):
    path.write_bytes(path.read_bytes().replace(b'"format_version": 1', b'"format_version": 99'))


def flip_a_weight(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: shutil.copy(path.with_stem("locator"), path), "locator model"),
        (flip_a_weight, "checksum"),
        (rewrite_version, "version 99"),
    ],
)
def test_a_damaged_model_folder_says_so(tmp_path, damage, said):
    models = shutil.copytree(BUNDLED_MODELS, tmp_path / "models")
    damage(models / "reader.tflite")
    with pytest.raises(ModelError, match=rf"reader\.tflite: .*{said}"):
        PlateReader(models=models)


def test_a_wrong_array_is_named(tmp_path):
    save_scene(tmp_path / "a.jpg")
    frame, reader = load_image(tmp_path / "a.jpg"), PlateReader()
    wrong = [
        (None, "NoneType"),
        (frame / 255, "float64"),
        (frame.transpose(2, 0, 1), r"\(3, 480, 640\)"),
        (frame[:0], "empty"),
    ]
    for array, said in wrong:
        with pytest.raises(ImageError, match=said):
            reader.read(array)
