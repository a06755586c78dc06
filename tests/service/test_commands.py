import csv
import io
import json
import uuid
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.service_rig import plate_text, traffic
from edge_lpr.cli.main import app
from edge_lpr.config import StoreConfig
from edge_lpr.errors import EdgeLprError
from edge_lpr.status import Status
from edge_lpr.store.keeper import Keeper
from edge_lpr.store.visit_log import VisitLog
from model_build.dataset import load_examples
from tests.service.rig import a_snapshot, a_visit, clip, keep, process, texts


@pytest.fixture
def keeper(tmp_path):
    keeper = Keeper(tmp_path / "data", StoreConfig(), Status())
    yield keeper
    keeper.close()


@pytest.fixture
def cli(tmp_path):
    def invoke(*arguments):
        arguments = [*map(str, arguments), "--data-dir", str(tmp_path / "data")]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return invoke


def test_run_then_log(tmp_path, cli):
    video = clip(tmp_path / "a.mp4", traffic(2))
    with process("run", "--source", video, "--data-dir", tmp_path / "data") as service:
        printed = "".join(service.communicate(timeout=60))
    assert service.returncode == 0
    assert "2 visits in 16 frames" in printed
    rows = [json.loads(line) for line in cli("log", "--format", "json").stdout.splitlines()]
    assert [row["text"] for row in rows] == [plate_text(0), plate_text(1)]
    for row in rows:
        assert row["text"] not in printed  # a pipe may be the system journal
        assert uuid.UUID(row["id"])
        first, last = (datetime.fromisoformat(row[key]) for key in ("first_seen", "last_seen"))
        assert first.tzinfo and (last - first).total_seconds() == pytest.approx(0.7, abs=0.01)
        assert Path(row["snapshot"]).is_absolute() and Path(row["snapshot"]).exists()


def test_a_missing_video_is_one_line_and_makes_no_folder(tmp_path):
    with process("run", "--source", "no.mp4", "--data-dir", tmp_path / "data") as service:
        _, errors = service.communicate(timeout=60)
    assert errors == "error: cannot read no.mp4: No such file or directory\n"
    assert service.returncode == 1
    assert not (tmp_path / "data").exists()


def test_a_table_shows_the_newest_and_an_export_has_all(keeper, cli):
    for number in range(53):
        keep(keeper, a_visit(f"W{number}"))
    table = cli("log")
    assert [line.split()[2] for line in table.stdout.splitlines()[1:]] == texts_from(3)
    assert "newest 50" in table.stderr
    exported = csv.DictReader(io.StringIO(cli("log", "--format", "csv").stdout))
    assert [row["text"] for row in exported] == texts_from(0)
    limited = cli("log", "--format", "json", "--plate", "w?", "--limit", 2).stdout
    assert [json.loads(line)["text"] for line in limited.splitlines()] == ["W8", "W9"]


def texts_from(first):
    return [f"W{number}" for number in range(first, 53)]


def test_users_text_stays_text(keeper, cli):
    visit = a_visit()
    keeper.note(visit.id, "=cmd", "[red]\x1b[2J\nnext")
    keep(keeper, visit)
    (row,) = csv.DictReader(io.StringIO(cli("log", "--format", "csv").stdout))
    assert row["notes"].startswith("'=cmd")
    assert "[red] [2J next" in cli("log").stdout


def test_an_empty_log_says_so_and_prints_no_json(cli):
    result = cli("log", "--format", "json")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "No visits are logged" in result.stderr


def test_follow_prints_each_new_match_once(keeper, tmp_path):
    keep(keeper, a_visit("W1"))
    arguments = ("--follow", "--format", "json", "--plate", "W*", "--data-dir", tmp_path / "data")
    with process("log", *arguments) as follower:
        seen = [json.loads(follower.stdout.readline())["text"]]
        for text in ("W2", "W3"):
            keep(keeper, a_visit("B9"))
            keep(keeper, a_visit(text))
            seen.append(json.loads(follower.stdout.readline())["text"])
    assert seen == ["W1", "W2", "W3"]


def test_a_dataset_has_boxes_and_corrected_texts(keeper, cli, tmp_path):
    picture = a_snapshot()
    misread = keep(keeper, a_visit("WXY1284"), picture)
    keep(keeper, a_visit("ABC1"), picture)
    keep(keeper, a_visit("NOPICTURE1"))
    with VisitLog(tmp_path / "data", write=True) as log:
        log.correct(misread.id, "WXY1234")
    assert "2 pictures" in cli("log", "--dataset", tmp_path / "set").stderr
    lines = (tmp_path / "set/labels.jsonl").read_text().splitlines()
    plates = [json.loads(line)["plates"][0] for line in lines]
    assert [(plate["text"], plate["text_by"], plate["box"]) for plate in plates] == [
        ("WXY1234", "source", list(picture.box)),
        ("ABC1", "model", list(picture.box)),
    ]
    assert [example.path.read_bytes() for example in load_examples([tmp_path / "set"])] == [
        picture.jpeg
    ] * 2
    with pytest.raises(EdgeLprError, match="not empty"):
        cli("log", "--dataset", tmp_path / "set")


def test_forget_takes_a_plate_as_people_type_it_and_points_to_the_lists(keeper, cli, tmp_path):
    for text in ("WXY1234", "WXY123", "WXY1234"):
        keep(keeper, a_visit(text))
    cli("list", "add", "allow", "WXY1234")
    said = cli("forget", "wxy 1234").stderr
    assert "Erased 2 visits" in said
    assert "still on the allow list" in said
    assert texts(tmp_path / "data") == ["WXY123"]
    with pytest.raises(EdgeLprError, match="not a plate"):
        cli("forget", "*")
