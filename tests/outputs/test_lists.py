import csv
import io
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from edge_lpr.cli.main import app
from edge_lpr.store.database import DamagedStoreError, NewerStoreError, StoreError
from edge_lpr.store.lists import ListName, load_lists
from edge_lpr.store.live_lists import LiveLists
from tests.outputs.rig import put_on_list, running


@pytest.fixture
def command(tmp_path):
    def command(*arguments):
        words = ["list", *map(str, arguments), "--data-dir", str(tmp_path / "data")]
        return CliRunner().invoke(app, words)

    return command


def shown(command, name="allow"):
    lines = command("show", name, "--format", "json").stdout.splitlines()
    return {row.pop("plate"): row for row in map(json.loads, lines)}


def test_adding_a_plate_again_keeps_its_note_and_dates(command, tmp_path):
    command("add", "allow", "wxy 1234", "--note", "Flat 3", "--until", "2090-12-31")
    command("add", "allow", "WXY-1234")
    (tmp_path / "cars.csv").write_text("plate,note\nWXY1234,\n")
    assert command("import", "allow", tmp_path / "cars.csv").exit_code == 0
    assert shown(command) == {
        "WXY1234": {"note": "Flat 3", "from": None, "until": "2090-12-31", "status": "valid"}
    }
    command("add", "allow", "WXY1234", "--until", "never", "--note", "")
    assert shown(command)["WXY1234"] == {"note": "", "from": None, "until": None, "status": "valid"}


def test_remove_touches_one_list_and_names_what_is_missing(command):
    command("add", "allow", "A1", "B2")
    command("add", "watch", "A1")
    result = command("remove", "allow", "a 1", "C3")
    assert "not on the allow list: C3" in str(result.exception)
    assert (list(shown(command)), list(shown(command, "watch"))) == (["B2"], ["A1"])


def test_an_unquoted_plate_is_not_added_as_two(command):
    assert "one plate or several" in str(command("add", "allow", "WXY", "1234").exception)
    assert shown(command) == {}


@pytest.mark.parametrize("bad", ["C?3,", "A1,2020-01-01"])
def test_an_import_is_all_or_nothing(command, tmp_path, bad):
    command("add", "allow", "A1", "Z9", "--from", "2021-01-01")
    (tmp_path / "cars.csv").write_text(f"plate,until\nB2,\n{bad}\n")
    assert command("import", "allow", tmp_path / "cars.csv", "--replace").exit_code == 1
    assert list(shown(command)) == ["A1", "Z9"]


def test_an_export_holds_no_formula_and_imports_as_it_was(command, tmp_path):
    notes = ["=1+1", "+60 12 345", "-x", "@home", 'a "b",\nc', "[red]\x1b[31m"]
    for number, note in enumerate(notes):
        command("add", "allow", f"A{number}", f"--note={note}", "--until", "2090-01-02 18:00")
    command("add", "watch", "OLD1")
    exported = command("show", "allow", "--format", "csv").stdout
    assert not [c for row in csv.reader(io.StringIO(exported)) for c in row if c[:1] in [*"=+-@"]]
    (tmp_path / "cars.csv").write_text(exported)
    command("import", "watch", tmp_path / "cars.csv", "--replace")
    assert shown(command, "watch") == shown(command, "allow")
    assert "[red] [31m" in command("show", "allow").stdout


def test_edits_at_the_same_time_lose_nothing(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: put_on_list(tmp_path, "allow", f"A{number}"), range(24)))
    assert len(load_lists(tmp_path / "data").allow) == 24
    assert (tmp_path / "data/lists.json").stat().st_mode & 0o007 == 0


@pytest.mark.parametrize(
    ("content", "error"), [(b'{"vers\xff', DamagedStoreError), (b'{"version":2}', NewerStoreError)]
)
def test_a_file_that_cannot_be_read_is_never_overwritten(tmp_path, content, error):
    put_on_list(tmp_path, "allow", "A1")
    lists = LiveLists(tmp_path / "data")
    lists.refresh()
    (tmp_path / "data/lists.json").write_bytes(content)
    lists.refresh()
    assert "lists.json" in lists.problem
    assert lists.find(ListName.allow, "A1")[1] == "valid"
    with pytest.raises(error):
        put_on_list(tmp_path, "allow", "B2")
    assert (tmp_path / "data/lists.json").read_bytes() == content


def test_the_first_release_s_file_opens(tmp_path):
    (tmp_path / "lists.json").write_text(
        '{"version":1,"allow":{"A1":{"note":"x","valid_from":1.0,"valid_until":2.0,'
        '"expired":true}},"watch":{"B2":{}}}'
    )
    lists = load_lists(tmp_path)
    assert (lists.allow["A1"].validity(1.5), lists.watch["B2"].validity(0)) == ("expired", "valid")


class TestClock:
    @pytest.fixture(autouse=True)
    def _entry(self, tmp_path):
        self.start = self.now = time.time()
        self.folder = tmp_path
        put_on_list(tmp_path, "allow", "A1", valid_from=self.now + 10, valid_until=self.now + 100)

    def start_service(self):
        self.lists = LiveLists(self.folder / "data", lambda: self.now)
        self.lists.refresh()

    def validity_at(self, seconds, plate="A1"):
        self.now = self.start + seconds
        return self.lists.find(ListName.allow, plate)[1]

    def test_running_backwards_revives_nothing(self):
        self.start_service()
        assert [self.validity_at(seconds) for seconds in (0, 50, 100, 50)] == [
            *("not yet valid", "valid", "expired", "expired")
        ]

    def test_nor_after_a_restart_or_the_same_import_even_if_the_car_never_came(self):
        self.start_service()
        self.now += 200
        self.lists.save_expiry()
        put_on_list(self.folder, "allow", "A1", valid_until=self.start + 100)
        self.start_service()
        assert self.validity_at(50) == "expired"

    def test_nor_when_the_disk_is_full(self, monkeypatch):
        def full(_):
            raise OSError(28, "No space left on device")

        self.start_service()
        self.validity_at(200)
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space"):
            patch.setattr(os, "fsync", full)
            self.lists.save_expiry()
        put_on_list(self.folder, "allow", "B2")
        self.lists.refresh()
        assert self.validity_at(50) == "expired"

    def test_a_jump_forwards_does_not_spoil_later_entries(self):
        self.start_service()
        self.validity_at(10**9)
        self.lists.save_expiry()
        put_on_list(self.folder, "allow", "A1", valid_until=self.start + 300)
        self.lists.refresh()
        assert self.validity_at(50) == "valid"


@pytest.mark.parametrize(
    ("near", "text", "remarks"),
    [
        ("false", "WXY1204", ["exact WXY1204 stolen"]),
        ("false", "WXY12O4", ["near WXY1204 stolen"]),
        ("false", "WXY1284", []),
        ("true", "WXY1284", ["near WXY1204 stolen"]),
        ("true", "WXY12O", ["near WXY1204 stolen"]),
        ("true", "WXY1288", []),
    ],
)
def test_a_watch_list_marks_near_matches_as_near(tmp_path, near, text, remarks):
    put_on_list(tmp_path, "watch", "wxy 1204", note="stolen")
    put_on_list(tmp_path, "watch", "WXY1288", valid_until=1.0)
    with running(tmp_path, f"[watch]\nnear = {near}") as unit:
        assert unit.noted(unit.visit(text), "watch") == remarks
