from contextlib import closing

import pytest

from edge_lpr.outputs import messages
from edge_lpr.status import Status
from edge_lpr.store import outbox as module
from edge_lpr.store.outbox import Outbox, Parcel, forget_older_than, forget_plate, forget_visits
from tests.outputs.rig import mqtt_table, running, webhook_table
from tests.outputs.servers import wait_until


def parcel(number, padding=0):
    plate = f"WXY{number}Z"
    return Parcel("hook", f"visit-{number}", plate, number, plate.encode() + bytes(padding))


def drain(outbox):
    numbers = []
    while each := outbox.oldest("hook"):
        numbers.append(each.captured)
        outbox.delivered(each)
    return numbers


def test_1000_visits_outlast_an_outage_and_a_restart(tmp_path, broker, receiver, monkeypatch):
    heard = broker.start().subscribe("edge-lpr/north/event")
    broker.stop()
    tables = mqtt_table(broker) + webhook_table(receiver)
    with running(tmp_path, tables) as unit:
        visits = [unit.visit(f"A{number}") for number in range(500)]
    monkeypatch.setattr(messages, "_THIS_RUN", "the next process")
    with running(tmp_path, tables) as unit:
        visits += [unit.visit(f"B{number}") for number in range(500)]
        assert unit.problem("mqtt") and unit.problem("webhook default")
        broker.start()
        receiver.start()
        wait_until(lambda: min(len(heard.messages), len(receiver.taken)) >= 2000, timeout=180)
    expected = [(visit.id, event) for visit in visits for event in ("confirmed", "ended")]
    for events in (heard.events(), receiver.events()):
        assert [(event["id"], event["event"]) for event in events] == expected
        assert {event["event_type"] for event in events[:1000]} == {"late"}


def test_at_the_limit_the_oldest_go_and_it_is_reported(tmp_path):
    status = Status()
    with closing(Outbox(tmp_path, status, limit=10)) as outbox:
        outbox.put([parcel(0)._replace(destination="other")])
        for number in range(13):
            outbox.put([parcel(number)])
        assert drain(outbox) == list(range(3, 13))
        assert outbox.oldest("other")
    assert "3 oldest" in status.health().notices["outbox"]


def test_a_full_disk_is_reported_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "RETRY_DISK_S", 0)
    status = Status()
    with closing(Outbox(tmp_path, status)) as outbox:
        outbox.put([parcel(0)])
        outbox._connection.execute("PRAGMA max_page_count = 1")
        for number in range(1, 5):
            outbox.put([parcel(number, padding=9000)])
        assert "full" in status.health().problems["outbox"]
        assert drain(outbox) == list(range(5))
        outbox.put([parcel(5, padding=9000)])
        outbox._connection.execute("PRAGMA max_page_count = 1000")
        outbox.put([parcel(6)])
        assert status.health().ok
    with closing(Outbox(tmp_path, status)) as outbox:
        assert drain(outbox) == [5, 6]


def test_a_damaged_file_is_kept_and_messages_go_on(tmp_path):
    (tmp_path / "outbox.db").write_bytes(b"not a database" * 100)
    status = Status()
    with closing(Outbox(tmp_path, status)) as outbox:
        outbox.put([parcel(1)])
        assert drain(outbox) == [1]
    (kept,) = tmp_path.glob("outbox.damaged-*.db")
    assert kept.name in status.health().notices["outbox file"]


@pytest.mark.parametrize(
    ("forget", "which", "delivered"),
    [
        (forget_plate, "WXY1Z", False),
        (forget_plate, "WXY1Z", True),
        (forget_visits, ["visit-1"], False),
        (forget_visits, ["visit-1"], True),
        (forget_older_than, 1.5, False),
    ],
)
def test_forgetting_leaves_no_trace_beside_a_running_service(tmp_path, forget, which, delivered):
    with closing(Outbox(tmp_path, Status())) as outbox:
        outbox.put([parcel(1), parcel(2)])
        if delivered:
            outbox.delivered(outbox.oldest("hook"))
        assert forget(tmp_path, which) == (not delivered)
        assert not [path for path in tmp_path.iterdir() if b"WXY1Z" in path.read_bytes()]
        assert drain(outbox) == [2]
