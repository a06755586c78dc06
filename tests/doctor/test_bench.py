import json
import time

import pytest
from typer.testing import CliRunner

from edge_lpr.bench import FRAMES, measure
from edge_lpr.cli.main import app
from edge_lpr.errors import SettingError


def test_it_reads_plates_at_the_configs_size(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text("source = { width = 1280, height = 720 }")
    options = ["--config", str(config), "--seconds=0", "--threads=1", "--threads=2"]
    result = CliRunner().invoke(app, ["bench", "--format=json", *options], catch_exceptions=False)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["size"], row["threads"], row["frames"]) for row in rows] == [
        ("1280x720", threads, FRAMES) for threads in (1, 2)
    ]
    assert all(row["share_with_plates"] >= 0.25 for row in rows)


def test_the_figures_follow_the_clock_over_whole_passes(monkeypatch):
    class Reader:
        now = 0.0

        def read(self, seconds):
            self.now += seconds
            return ["a plate"] if seconds > 0.02 else []

    reader = Reader()
    monkeypatch.setattr(time, "perf_counter", lambda: reader.now)
    figures = measure(reader, [0.01, 0.01, 0.01, 0.07], seconds=0.21)
    assert (figures["frames"], figures["frames_per_second"]) == (12, 40)
    assert (figures["median_ms"], figures["p95_ms"], figures["share_with_plates"]) == (10, 70, 0.25)


@pytest.mark.parametrize("size", ["1080p", "0x0", "9999x9999"])
def test_a_bad_size_is_explained(size):
    with pytest.raises(SettingError, match="1920x1080"):
        CliRunner().invoke(app, ["bench", "--size", size], catch_exceptions=False)
