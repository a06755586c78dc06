import json
import signal

import pytest

from edge_lpr.errors import SettingError
from edge_lpr.outputs import broker as connection
from edge_lpr.outputs import messages
from tests.outputs.rig import GATE, JPEG, ZONE, mqtt_table, put_on_list, running
from tests.outputs.servers import make_certificate, wait_until

STATUS = "edge-lpr/north/status"


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_visit_is_published_and_no_plate_is_retained(tmp_path, broker, pin, protocol):
    heard = broker.start().subscribe()
    put_on_list(tmp_path, "allow", "WXY1234", note="Flat 3")
    put_on_list(tmp_path, "watch", "WXY1234", note="owes rent")
    tables = f'{ZONE}{GATE}{mqtt_table(broker)}protocol = "{protocol}"'
    with running(tmp_path, tables) as unit:
        visit = unit.visit("WXY1234")
    wait_until(lambda: heard.on(STATUS) == [b"online", b"offline"])
    first, *others = heard.events()
    assert {event["event_type"] for event in others} == {"gate", "ended"}
    assert (
        first.items()
        >= {
            "event_type": "confirmed",
            "id": visit.id,
            "text": "WXY1234",
            "late": False,
            "note": "Flat 3",
            "gate": "opened",
            "watch": [{"plate": "WXY1234", "note": "owes rent", "near": False}],
        }.items()
    )
    assert list(map(json.loads, heard.on("edge-lpr/north/last_plate"))) == [first]
    assert heard.on("edge-lpr/north/picture") == [JPEG]

    newcomer = broker.subscribe()
    newcomer.client.publish("last", "word")
    wait_until(lambda: newcomer.on("last"))
    retained = {message.topic for message in newcomer.messages if "/config" not in message.topic}
    assert retained == {STATUS, "edge-lpr/north/health", "last"}


def test_discovery_names_real_topics_and_is_repeated_for_home_assistant(tmp_path, broker):
    heard = broker.start().subscribe()
    with running(tmp_path, mqtt_table(broker)) as unit:
        unit.visit("WXY1234")
        wait_until(lambda: len(heard.events()) == 2)
        configs = {m.topic: json.loads(m.payload) for m in heard.messages if "/config" in m.topic}
        assert {topic.split("/")[1] for topic in configs} == {
            *("event", "sensor", "image", "binary_sensor")
        }
        for config in configs.values():
            assert config["device"]["identifiers"] == ["edge-lpr-north"]
            assert all(heard.on(topic) for key, topic in config.items() if key.endswith("_topic"))
        assert len({config["unique_id"] for config in configs.values()}) == 4
        heard.client.publish("homeassistant/status", "online")
        wait_until(lambda: all(len(heard.on(topic)) == 2 for topic in configs))


def test_health_follows_problems(tmp_path, broker):
    heard = broker.start().subscribe()

    def problems():
        return [json.loads(each)["problems"] for each in heard.on("edge-lpr/north/health")]

    with running(tmp_path, mqtt_table(broker)) as unit:
        wait_until(problems)
        unit.status.report("source", "no frames")
        wait_until(lambda: problems() == [{}, {"source": "no frames"}])


def test_units_share_a_broker(tmp_path, broker):
    heard = broker.start().subscribe()
    with (
        running(tmp_path / "a", mqtt_table(broker)) as north,
        running(tmp_path / "b", mqtt_table(broker), unit_id="south") as south,
    ):
        north.visit("A1")
        south.visit("B2")
        wait_until(lambda: heard.events("north") and heard.events("south"))
        assert (heard.events("north")[0]["text"], heard.events("south")[0]["text"]) == ("A1", "B2")
        assert heard.on(STATUS) == [b"online"]
    with pytest.raises(SettingError, match="set `unit_id`"):
        running(tmp_path, mqtt_table(broker), unit_id="raspberrypi").__enter__()


def test_a_frozen_broker_is_given_up_and_the_message_comes_as_late(tmp_path, broker, monkeypatch):
    heard = broker.start().subscribe()
    with running(tmp_path, mqtt_table(broker)) as unit:
        wait_until(lambda: heard.on("edge-lpr/north/health"))
        monkeypatch.setattr(connection, "ANSWER_TIMEOUT_S", 0.5)
        broker.process.send_signal(signal.SIGSTOP)
        try:
            unit.visit("WXY1234")
            wait_until(lambda: "no answer in time" in unit.problem("mqtt"))
            monkeypatch.setattr(messages, "LATE_AFTER_S", 0.4)
        finally:
            broker.process.send_signal(signal.SIGCONT)
        wait_until(lambda: "ended" in [event["event"] for event in heard.events()])
        wait_until(lambda: not unit.problem("mqtt"))
        assert b"offline" in heard.on(STATUS), "the last will"
    assert [(e["event"], e["event_type"]) for e in heard.events()[-2:]] == [
        ("confirmed", "late"),
        ("ended", "late"),
    ]
    assert heard.on("edge-lpr/north/last_plate") == heard.on("edge-lpr/north/picture") == []


@pytest.mark.parametrize(
    ("password", "authority", "problem"),
    [
        ("right horse", "server", None),
        ("wrong horse", "server", "refused the connection"),
        ("right horse", "client", "certificate is not trusted"),
    ],
)
def test_tls_and_credentials(tmp_path, broker, caplog, password, authority, problem):
    certificate, key = make_certificate(tmp_path)
    client_certificate, _ = make_certificate(tmp_path, "client")
    broker.start(
        *(f"cafile {client_certificate}", f"certfile {certificate}", f"keyfile {key}"),
        "require_certificate true",
        f"password_file {broker.password_file('gate', 'right horse')}",
    )
    heard = broker.subscribe()
    options = (
        f'tls = true\nca_file = "{authority}.crt"\nusername = "gate"\npassword = "{password}"\n'
        'cert_file = "client.crt"\nkey_file = "client.key"'
    )
    with running(tmp_path, mqtt_table(broker) + options) as unit:
        unit.visit("WXY1234")
        wait_until(lambda: problem in unit.problem("mqtt") if problem else heard.events())
    assert bool(heard.messages) is (problem is None)
    assert "horse" not in caplog.text


def test_what_an_access_list_refuses_is_kept(tmp_path, broker):
    rules = tmp_path / "rules"
    rules.write_text("topic write edge-lpr/north/status\ntopic write edge-lpr/north/health\n")
    heard = broker.start("allow_anonymous true", f"acl_file {rules}").subscribe()
    with running(tmp_path, mqtt_table(broker)) as unit:
        unit.visit("WXY1234")
        wait_until(lambda: "refused a message on edge-lpr/north/event" in unit.problem("mqtt"))
        rules.write_text("topic write edge-lpr/north/#\n")
        broker.process.send_signal(signal.SIGHUP)
        wait_until(lambda: len(heard.events()) == 2)


def test_a_picture_that_is_too_large_holds_nothing_up(tmp_path, broker, monkeypatch):
    monkeypatch.setattr("tests.outputs.rig.JPEG", bytes(50_000))
    heard = broker.start("allow_anonymous true", "max_packet_size 5000").subscribe()
    with running(tmp_path, mqtt_table(broker)) as unit:
        unit.visit("A1")
        unit.visit("B2")
        wait_until(lambda: len(heard.events()) == 4)
    assert [event["text"] for event in heard.events()] == ["A1", "A1", "B2", "B2"]
