import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from edge_lpr import clock
from edge_lpr.config import StoreConfig
from edge_lpr.errors import SettingError
from edge_lpr.status import Status
from edge_lpr.store import erase
from edge_lpr.store.database import NewerStoreError, open_database
from edge_lpr.store.keeper import Keeper
from edge_lpr.store.outbox import Outbox, Parcel
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog
from tests.service.rig import EPOCH, a_snapshot, a_visit, files_holding, keep, records, texts

DAY = 86400


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data #1 ?é"


@pytest.fixture
def start(data):
    keepers = []

    def start(**settings):
        keeper = Keeper(data, StoreConfig(**settings), status := Status())
        keeper.status, keeper.resumed = status, keeper.open()
        keepers.append(keeper)
        return keeper

    yield start
    for keeper in keepers:
        keeper.close()


@pytest.fixture
def clocks(monkeypatch):
    """The wall clock can be moved alone, as a jump does, or with the steady one."""

    class Clocks:
        wall = steady = 0.0
        synced = True

        def wait(self, seconds):
            self.wall += seconds
            self.steady += seconds

    clocks, wall, steady = Clocks(), time.time, time.monotonic
    monkeypatch.setattr(time, "time", lambda: wall() + clocks.wall)
    monkeypatch.setattr(time, "monotonic", lambda: steady() + clocks.steady)
    monkeypatch.setattr(clock, "clock_is_synced", lambda: clocks.synced)
    return clocks


def queue_message(data, visit):
    with closing(Outbox(data, Status())) as outbox:
        outbox.put([Parcel("mqtt", visit.id, visit.text, visit.first_seen, visit.text.encode())])


def test_the_file_is_durable_and_all_data_is_private(start, data):
    keep(start(), a_visit(), a_snapshot())
    with VisitLog(data, write=True) as log:
        pragmas = [f"PRAGMA {name}" for name in ("journal_mode", "synchronous", "secure_delete")]
        assert [log.connection.execute(sql).fetchone()[0] for sql in pragmas] == ["wal", 2, 1]
    for path in (data, *data.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o750 if path.is_dir() else 0o640), path


def test_migrations_keep_rows_are_all_or_nothing_and_refuse_a_later_file(tmp_path):
    path, first = tmp_path / "a.db", ["CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"]
    open_database(path, [first]).close()
    with pytest.raises(Exception, match="syntax"):
        open_database(path, [first, ["ALTER TABLE t ADD b DEFAULT 9", "nonsense"]])
    with closing(open_database(path, [first, ["ALTER TABLE t ADD b DEFAULT 2"]])) as database:
        assert database.execute("SELECT * FROM t").fetchall() == [(1, 2)]
    with pytest.raises(NewerStoreError, match="later release"):
        open_database(path, [first])


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as other users")
def test_the_group_reads_others_do_not_and_sudo_leaves_the_owner_alone():
    service, member, stranger = (61001, 61001), (61002, 61001), (61003, 61003)
    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        os.chown(data, *service)
        data.chmod(0o750)
        with closing(Keeper(data, StoreConfig(), Status())) as keeper:
            keep(keeper, a_visit("A1"), a_snapshot())
            assert {(p.stat().st_uid, p.stat().st_gid) for p in data.rglob("*")} == {service}
            assert "A1" in log_as(member, data)
        assert "A1" in log_as(member, data)
        assert "Permission denied" in log_as(stranger, data)


def log_as(user, data):
    script = f"""
import os, pathlib
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog
os.setgroups([]); os.setgid({user[1]}); os.setuid({user[0]})
print(VisitLog(pathlib.Path({str(data)!r})).newest(Query(), 9))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_reading_creates_nothing(data):
    assert records(data) == []
    assert not data.exists()


def test_nothing_is_written_while_idle(start, data, clocks):
    keeper = start(retention_days=30)
    keep(keeper, a_visit(seen=time.time()), a_snapshot())
    files = [path for path in data.rglob("*") if not path.name.endswith("-shm")]
    before = [path.stat().st_mtime_ns for path in files]
    for _ in range(48):
        clocks.wait(3600)
        keeper.tend()
    assert [path.stat().st_mtime_ns for path in files] == before


def test_order_is_kept_when_time_runs_backwards_and_rows_say_so(start, data):
    keeper = start()
    keep(keeper, a_visit("A1"))
    keep(keeper, a_visit("B2", seen=5.0, clock_synced=False))
    rows = [record.as_json() for record in records(data)]
    assert [(row["text"], row["clock_synced"]) for row in rows] == [("A1", True), ("B2", False)]
    assert datetime.fromisoformat(rows[0]["first_seen"]).timestamp() == EPOCH


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ({"plate": "wxy 1234"}, ["WXY1234"]),
        ({"plate": "wxy *"}, ["WXY1234", "WXY123", "WXY1284"]),
        ({"plate": "*12?4"}, ["WXY1234", "WXY1284", "ABC1234"]),
        ({"plate": "WXY1234", "near": True}, ["WXY1234", "WXY123", "WXY1284"]),
        ({"since": "2027-01-03"}, ["WXY1284", "ABC1234"]),
        ({"since": "2027-01-02", "until": "2027-01-02"}, ["WXY123"]),
        ({"until": "2027-01-02 12:00"}, ["WXY1234"]),
        ({"plate": "W*", "since": "2027-01-02t11:00"}, ["WXY123", "WXY1284"]),
        ({"plate": "*", "until": "2027-01-01"}, ["WXY1234"]),
    ],
)
def test_search(start, data, search, found):
    keeper, query = start(), Query.parse(**search)
    for day, text in enumerate(["WXY1234", "WXY123", "WXY1284", "ABC1234"], 1):
        keep(keeper, a_visit(text, datetime(2027, 1, day, 12).timestamp()))
    assert texts(data, query) == found
    with VisitLog(data) as log:
        page = log.newest(query, 2)
        page += log.newest(query, 9, before=page[-1].seq)
    assert [record.text for record in page] == found[::-1]


@pytest.mark.parametrize(
    "search",
    [
        {"plate": "W'; DROP"},
        {"plate": "[A-Z]*"},
        {"plate": "W*", "near": True},
        {"since": "02/01/2027"},
        {"until": "9999-12-31"},
        {"since": "today", "until": "2001-01-01"},
    ],
)
def test_a_bad_search_is_refused(search):
    with pytest.raises(SettingError):
        Query.parse(**search)


def test_a_correction_keeps_the_original_and_outlives_an_update(start, data):
    keeper, visit = start(), a_visit("WXY1284")
    keeper.save(visit, "confirmed", None)
    with VisitLog(data, write=True) as log:
        log.correct(visit.id, "wxy 1111")
        log.correct(visit.id, "wxy 1234")
        assert log.correct("no such id", "A1") is None
    keeper.save(visit, "ended", None)
    (record,) = records(data, Query("WXY12?4"))
    assert (record.text, record.original_text, record.ended) == ("WXY1234", "WXY1284", True)
    assert erase.forget(data, "WXY1284") == 1


def test_a_note_may_come_before_its_visit_and_outlives_a_restart(start, data):
    keeper, visit = start(), a_visit()
    keeper.note(visit.id, "gate", "opened")
    keeper.save(visit, "confirmed", None)
    keeper.close()
    keeper = start()
    keeper.note(visit.id, "watch", "exact")
    assert records(data)[0].as_json()["notes"] == {"gate": "opened", "watch": "exact"}


def test_the_quota_takes_the_oldest_pictures_and_no_rows_and_says_so(start, data):
    keeper = start(snapshot_quota_mb=0.035)
    for _ in range(6):
        keep(keeper, a_visit(), a_snapshot(10_000))
    kept = [record.snapshot for record in records(data)]
    assert kept[:3] == [None] * 3
    assert set(data.rglob("*.jpg")) == set(kept[3:])
    assert "quota" in keeper.status.health().notices["snapshots"]


def test_forget_leaves_no_trace_beside_a_running_service(start, data):
    keeper, picture = start(), a_snapshot()
    gone = []
    for number in range(240):  # enough for pages to split and leave copies behind
        if number % 40:
            keep(keeper, a_visit(f"K{number * 7919 % 1000}"))
        else:
            gone.append(keep(keeper, a_visit("K5ZZZ9"), picture))
    queue_message(data, gone[0])
    traces = [b"K5ZZZ9", picture.jpeg[:16], *(visit.id.encode() for visit in gone)]
    assert len(files_holding(data, *traces)) > 6
    assert erase.forget(data, "K5ZZZ9") == 6
    assert files_holding(data, *traces) == []
    assert len(records(data)) == 234


def test_a_visit_that_is_forgotten_while_open_does_not_come_back(start, data):
    keeper, visit = start(), a_visit()
    keeper.save(visit, "confirmed", a_snapshot())
    erase.forget(data, visit.text)
    assert not keeper.save(visit, "ended", a_snapshot())
    keeper.sent(visit.id)
    assert not files_holding(data, visit.text.encode())
    assert not list(data.rglob("*.jpg"))


@pytest.mark.parametrize("synced", [True, False])
def test_retention_erases_old_visits_without_trace(start, data, clocks, synced):
    clocks.synced = synced
    keeper = start(retention_days=7)
    old = keep(keeper, a_visit("OLD1", time.time(), clock_synced=synced), a_snapshot())
    queue_message(data, old)
    keeper.save(a_visit("PARKED1", time.time()), "confirmed", None)
    clocks.wait(5 * DAY)
    keeper.tend()
    keep(keeper, a_visit("NEW1", time.time(), clock_synced=synced))
    assert texts(data) == ["OLD1", "PARKED1", "NEW1"]
    clocks.wait(3 * DAY)
    keeper.tend()
    assert texts(data) == ["PARKED1", "NEW1"]
    assert not files_holding(data, b"OLD1", old.id.encode())
    assert not list(data.rglob("*.jpg"))


def test_a_synced_clock_counts_the_time_that_the_unit_was_off(start, data, clocks):
    keeper = start()
    keep(keeper, a_visit("OLD1", time.time() - 9 * DAY))
    keeper.close()
    start(retention_days=7).tend()
    assert texts(data) == []


@pytest.mark.parametrize("synced", [True, False])
def test_a_clock_jump_does_not_trigger_retention(start, data, clocks, synced):
    clocks.synced = synced
    keeper = start(retention_days=7)
    keep(keeper, a_visit(seen=time.time()))
    keeper.tend()
    clocks.wall += 3650 * DAY
    clocks.wait(DAY)
    keeper.tend()
    assert len(texts(data)) == 1


def test_rows_from_before_the_clock_synced_do_not_look_old(start, data, clocks):
    keeper = start(retention_days=7)
    visit = keep(keeper, a_visit(seen=60.0, clock_synced=False))
    queue_message(data, visit)
    keeper.tend()
    assert len(texts(data)) == 1
    with closing(Outbox(data, Status())) as outbox:
        assert outbox.oldest("mqtt").visit_id == visit.id


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_log_is_reported_kept_with_its_pictures_and_replaced(start, data, offset):
    keeper = start()
    keep(keeper, a_visit("OLD1"), a_snapshot())
    keeper.close()
    with (data / "visits.db").open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 200)
    damaged = (data / "visits.db").read_bytes()
    keeper = start()
    keep(keeper, a_visit("NEW1"), a_snapshot())
    assert texts(data) == ["NEW1"]
    (kept,) = data.glob("visits.damaged-*.db")
    assert kept.read_bytes() == damaged
    assert len(list(kept.with_suffix(".snapshots").rglob("*.jpg"))) == 1
    assert kept.name in keeper.status.health().notices["store"]
    assert erase.damaged_files_naming(data, "OLD1") == [kept]


def test_a_log_from_a_later_release_is_reported_and_left_alone(start, data):
    start().close()
    with closing(sqlite3.connect(data / "visits.db")) as database:
        database.execute("PRAGMA user_version = 99")
    keeper = start()
    keep(keeper, a_visit())
    assert "later release" in keeper.status.health().problems["store"]
    assert (keeper.unsaved, list(data.glob("*damaged*"))) == (1, [])
