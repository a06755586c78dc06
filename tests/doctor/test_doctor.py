import json
import os
import shutil
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from edge_lpr import board
from edge_lpr.cli.main import app
from edge_lpr.demo import DEMO_CLIP
from edge_lpr.doctor import checks, machine, software
from edge_lpr.doctor.finding import Check
from edge_lpr.status import Status
from edge_lpr.store.lock import sole_service
from edge_lpr.types import Frame
from edge_lpr.vision.tflite import BUNDLED_MODELS
from model_build.render.demo_clip import write_clip
from tests.web.unit import free_port


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(f'data_dir = "."\nsource.url = "{DEMO_CLIP}"\n')
    return path


@pytest.fixture
def doctor(config):
    def run(*only, options=()):
        arguments = ["doctor", "--config", str(config), "--format", "json", *options]
        result = CliRunner().invoke(app, arguments + [f"--only={check}" for check in only])
        rows = {row["check"]: row for row in map(json.loads, result.stdout.splitlines())}
        assert result.exit_code == any(row["state"] == "problem" for row in rows.values())
        assert all(row["advice"] for row in rows.values() if row["state"] in ("warning", "problem"))
        return {name: f"{row['state']}: {row['detail']}" for name, row in rows.items()}

    return run


def add(config, line):
    config.write_text(config.read_text() + line)


def test_a_working_set_up(doctor, config):
    found = doctor()
    assert list(found) == list(Check)
    assert found["camera"].endswith("road.mp4: 960x540")
    assert found["models"].startswith("ok")
    assert all(path.stem in found["models"] for path in BUNDLED_MODELS.glob("*.tflite"))
    assert list(config.parent.iterdir()) == [config]  # it changed nothing


def test_a_bad_config_names_its_key_and_the_board_is_still_checked(doctor, config):
    add(config, "reader.regoin = 'my'")
    found = doctor("camera", "clock")
    assert "`reader.regoin`" in found["config"]
    assert found["camera"].startswith("skipped")
    assert "synced" in found["clock"]


def test_an_unknown_region_is_a_problem_with_the_config(doctor, config):
    add(config, "reader.region = 'atlantis'")
    found = doctor("config")["config"]
    assert found.startswith("problem")
    assert "atlantis" in found


@pytest.mark.parametrize("kind", ["reader", "chars"])
def test_a_damaged_model_is_named(doctor, config, kind):
    models = shutil.copytree(BUNDLED_MODELS, config.parent / "models")
    (models / f"{kind}.tflite").write_bytes(b"rubbish")
    add(config, "reader.models = 'models'")
    assert doctor("models")["models"].startswith(f"problem: {models}/{kind}.tflite")


def test_a_camera_that_is_off_is_a_problem_that_hides_its_password(doctor):
    url = f"rtsp://admin:hunter22@127.0.0.1:{free_port()}/live"
    found = doctor("camera", options=["--source", url])["camera"]
    assert found.startswith("problem: rtsp://127.0.0.1")
    assert "hunter22" not in found


@pytest.mark.parametrize(("level", "word"), [(0, "black"), (255, "white")])
def test_a_blank_picture_is_a_warning(doctor, tmp_path, level, word):
    write_clip(tmp_path / "clip.mp4", [np.full((64, 64, 3), level, np.uint8)] * 2, 10)
    found = doctor("camera", options=["--source", str(tmp_path / "clip.mp4")])["camera"]
    assert found.startswith("warning")
    assert found.endswith(word)


def test_a_running_service_speaks_for_the_camera(doctor, config, monkeypatch):
    status, health = Status(), config.with_name("health.json")
    monkeypatch.setattr(checks, "SYSTEM_CONFIG", config)
    monkeypatch.setattr(software, "RUNTIME_FOLDER", health.parent)
    assert doctor("service")["service"].startswith("problem: it is not running")

    def ask():
        health.write_text(json.dumps(asdict(status.health())))
        return doctor("service", "camera")

    with sole_service(config.parent):
        assert doctor("camera")["camera"].startswith("skipped")
        assert ask()["camera"].startswith("warning")
        status.show(Frame(np.zeros((2, 2), np.uint8), 0, 0), [], 0.01)
        assert [found[:2] for found in ask().values()] == ["ok", "ok"]
        status.report("source", "no frames")
        assert ask() == {"service": "problem: source: no frames", "camera": "problem: no frames"}


@pytest.mark.parametrize(("synced", "state"), [(True, "ok"), (False, "warning")])
def test_clock(doctor, monkeypatch, synced, state):
    monkeypatch.setattr(machine, "clock_is_synced", lambda: synced)
    assert doctor("clock")["clock"].startswith(state)


@pytest.mark.parametrize(("free", "state"), [(5e9, "ok"), (5e8, "warning"), (0, "problem")])
def test_disk_space_before_the_first_run(doctor, tmp_path, monkeypatch, free, state):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert doctor("disk", options=["--data-dir", str(tmp_path / "a/b")])["disk"].startswith(state)


def test_a_read_only_card(doctor, monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_flag=os.ST_RDONLY))
    assert doctor("disk")["disk"].endswith("read-only disk")


@pytest.mark.parametrize(
    ("reading", "expected"),
    [("48686\n", "ok: 49 C"), ("72000\n", "warning"), ("80100\n", "problem"), ("", "skipped")],
)
def test_temperature(doctor, tmp_path, monkeypatch, reading, expected):
    (tmp_path / "temp").write_text(reading)
    monkeypatch.setattr(board, "TEMPERATURE_FILE", tmp_path / "temp")
    assert doctor("temperature")["temperature"].startswith(expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("throttled=0x0", "ok"),
        ("throttled=0x50005", "problem: the supply"),
        ("throttled=0x50000", "warning: the supply"),
        ("throttled=0x80008", "problem: heat"),
        ("throttled=0x20000", "warning: heat"),
        ("VCHI initialization failed", "warning: `vcgencmd"),
    ],
)
def test_throttling(doctor, tmp_path, monkeypatch, answer, expected):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho {answer}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    (tmp_path / "model").write_text("Raspberry Pi 4 Model B Rev 1.5\0")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(board, "MODEL_FILE", tmp_path / "model")
    assert doctor("throttling")["throttling"].startswith(expected)
