import threading
import time
from contextlib import closing, suppress

import pytest
import standardwebhooks

from edge_lpr.errors import SettingError
from edge_lpr.types import VisitEvent
from tests.outputs.rig import GATE, SECRET, ZONE, pulses, put_on_list, running, webhook_table
from tests.outputs.servers import Receiver, make_certificate, reply, wait_until


def test_the_reference_library_accepts_the_signature(tmp_path, receiver):
    with running(tmp_path, webhook_table(receiver.start())) as unit:
        visit = unit.visit("WXY1234")
    request = receiver.taken[0]
    event = standardwebhooks.Webhook(SECRET).verify(request.body, request.headers)
    assert (event["id"], event["event"], event["late"]) == (visit.id, "confirmed", False)
    assert request.headers["webhook-id"] == event["message_id"]
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(SECRET).verify(request.body + b" ", request.headers)


def test_openalpr_body(tmp_path, receiver):
    tables = f'[reader]\nregion = "my"\n{webhook_table(receiver.start())}format = "openalpr"'
    with running(tmp_path, tables) as unit:
        visit = unit.visit("WXY1234")
    (document,) = receiver.events()
    assert (document["data_type"], document["uuid"]) == ("alpr_results", visit.id)
    assert document["epoch_time"] == pytest.approx(visit.last_seen * 1000, abs=1.5)
    (result,) = document["results"]
    assert (result["plate"], result["confidence"], result["matches_template"]) == ("WXY1234", 99, 1)


@pytest.mark.parametrize("status", [302, 401, 500])
def test_a_refused_message_is_tried_again_and_holds_its_place(tmp_path, receiver, caplog, status):
    receiver.answer = lambda handler: reply(handler, status, location="/elsewhere")
    url = receiver.start().url.replace("//", "//me:hunter%402@") + "?key=hunter3"
    with running(tmp_path, webhook_table(receiver, url) + 'headers.X-Key = "hunter4"') as unit:
        unit.visit("A1")
        wait_until(lambda: len(receiver.tried) >= 2)
        assert f"status {status}" in unit.problem("webhook default")
        receiver.answer = lambda handler: reply(handler, 200)
        wait_until(lambda: len(receiver.taken) == 2 and not unit.problem("webhook default"))
    assert [event["event"] for event in receiver.events()] == ["confirmed", "ended"]
    assert {request.path for request in receiver.tried} == {"/plates?key=hunter3"}
    assert len({request.headers["webhook-id"] for request in receiver.tried}) == 2
    headers = receiver.taken[0].headers
    assert (headers["authorization"], headers["x-key"]) == ("Basic bWU6aHVudGVyQDI=", "hunter4")
    assert "hunter" not in caplog.text


def test_an_answer_that_trickles_meets_the_deadline(tmp_path, receiver):
    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(b"HTTP/1.1 200 ")
            while True:
                handler.wfile.write(b"x")
                time.sleep(0.05)

    receiver.answer = trickle
    with running(tmp_path, webhook_table(receiver.start()) + "timeout_s = 0.3") as unit:
        unit.visit("A1")
        wait_until(lambda: "no answer in time" in unit.problem("webhook default"))


def test_a_stuck_receiver_delays_neither_the_gate_nor_another_receiver(tmp_path, receiver, pin):
    released = threading.Event()
    receiver.answer = lambda handler: (released.wait(), reply(handler, 200))
    put_on_list(tmp_path, "allow", "B2")
    with closing(Receiver().start()) as other:
        hooks = f'{webhook_table(receiver.start())}{webhook_table(other)}name = "other"\n'
        with running(tmp_path, ZONE + GATE + hooks + 'events = ["gate"]') as unit:
            unit.visit("A1")
            wait_until(lambda: receiver.tried)
            unit.visit("B2")
            assert pulses(pin) == 1
            assert [event["text"] for event in wait_until(other.events)] == ["B2"]
            assert not receiver.taken
            released.set()


@pytest.mark.parametrize("trusted", [True, False])
def test_https_checks_the_certificate(tmp_path, receiver, trusted):
    table = webhook_table(receiver.start(make_certificate(tmp_path)))
    with running(tmp_path, table + 'ca_file = "server.crt"' * trusted) as unit:
        unit.visit("A1")
        wait_until(lambda: receiver.taken or "not trusted" in unit.problem("webhook default"))
    assert bool(receiver.tried) is trusted


def test_a_delayed_or_replayed_event_is_marked_late(tmp_path, receiver):
    with running(tmp_path, webhook_table(receiver.start())) as unit:
        visit = unit.visit("A1", lag=15)
    with running(tmp_path, webhook_table(receiver)) as unit:
        unit.outputs.on_event(VisitEvent("ended", visit))
    events = receiver.events()
    assert [event["event_type"] for event in events] == ["late", "ended", "late"]
    assert events[1]["message_id"] == events[2]["message_id"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.replace("http://", "ftp://me:hunter2@"), "`url` must be"),
        (lambda table: table.replace("127.0.0.1:", "me:hunter2/"), "`url` must be"),
        (lambda table: table.replace(SECRET, "hunter2"), "at least 16"),
        (lambda table: table.replace(SECRET, "whsec_hunter2!"), "Base64"),
        (lambda table: table + 'headers.a = "hunter2\\nb: c"', "one line"),
        (lambda table: table + table, "`name` of its own"),
        (lambda table: table.replace("http:", "https:") + 'ca_file = "none"', "`ca_file`"),
    ],
)
def test_bad_settings_are_named_without_their_secrets(tmp_path, receiver, change, message):
    with pytest.raises(SettingError, match=message) as caught:
        running(tmp_path, change(webhook_table(receiver))).__enter__()
    assert "hunter" not in str(caught.value)
