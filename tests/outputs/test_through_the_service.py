"""Video in, pulses and messages out: the whole service, with cars that carry bar codes."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from benchmarks.service_rig import BarCodeReader, Car, drive, hold
from edge_lpr.config import load_config
from edge_lpr.service import run_service
from edge_lpr.types import Box
from tests.outputs.rig import (
    GATE,
    ZONE,
    mqtt_table,
    pulses,
    put_on_list,
    webhook_table,
    write_config,
)
from tests.outputs.servers import wait_until
from tests.service.rig import COMMAND, ROOT, clip, files_holding, process, records

KNOWN, STRANGER, UNREADABLE = 1, 202, 403
READINGS = {KNOWN: ("WXY1234", 0.97), STRANGER: ("WXY1284", 0.97), UNREADABLE: ("W", 0.0)}
REPLAY = GATE + "allow_replay = true\n"
EMPTY = hold(3)


class Reader(BarCodeReader):
    def read(self, frame):
        return [plate for plate in super().read(frame) if plate.confidence]


def arrives(number, wait_s=1.0):
    there = Car(number, 330, 230, 96)
    return drive(1, Car(number, 280, 110, 66), there) + hold(wait_s, there)


def leaves(number):
    return drive(0.6, Car(number, 330, 230, 96), Car(number, 380, 520, 130))


@pytest.fixture
def replay(tmp_path, pin):
    """The gate's decision on each visit, as `log` has it."""

    def replay(*parts, tables=ZONE + REPLAY):
        put_on_list(tmp_path, "allow", "wxy 1234")
        source = {"source.url": str(clip(tmp_path / "clip.mp4", *parts))}
        run_service(load_config(write_config(tmp_path, tables), source), Reader(READINGS))
        decisions = [record.as_json()["notes"]["gate"] for record in records(tmp_path / "data")]
        assert (pulses(pin), pin.state) == (decisions.count("opened"), False)
        return decisions

    return replay


def test_a_car_that_returns_opens_the_gate_again(replay):
    visit = arrives(KNOWN, wait_s=2) + leaves(KNOWN)
    assert replay(EMPTY, visit, hold(5), visit) == ["opened", "opened"]


def test_a_known_car_does_not_open_for_the_next(replay):
    parts = [arrives(number) + leaves(number) for number in (KNOWN, UNREADABLE, STRANGER)]
    assert replay(EMPTY, *parts) == ["opened", "shut: not on the allow list"]


def test_a_fast_car_gets_a_decision_and_is_not_sent_as_late(replay, receiver):
    tables = ZONE + REPLAY + webhook_table(receiver.start())
    assert replay(EMPTY, hold(0.2, Car(KNOWN)), hold(5), tables=tables) == [
        "shut: too few sure frames so far"
    ]
    assert [event["event_type"] for event in receiver.events()] == ["confirmed", "ended"]


def test_a_known_car_close_behind_a_similar_plate_opens(replay):
    assert replay(EMPTY, arrives(STRANGER), leaves(STRANGER), arrives(KNOWN, 2)) == [
        "shut: not on the allow list",
        "opened",
    ]


def test_a_car_that_stands_there_at_the_start_never_opens(replay):
    car, lorry = Car(KNOWN), Box(100, 50, 440, 300)
    (decision,) = replay(hold(3, car), hold(6, car, cover=lorry), hold(3, car))
    assert "already there" in decision


def test_a_waiting_car_that_is_hidden_for_a_while_opens_once(replay):
    car, lorry = Car(KNOWN, 330, 230, 96), Box(100, 50, 440, 300)
    assert replay(EMPTY, arrives(KNOWN, 3), hold(6, car, cover=lorry), hold(3, car)) == ["opened"]


def test_a_passing_car_does_not_open(replay):
    passing = drive(1.5, Car(KNOWN, 80), Car(KNOWN, 560))
    tables = REPLAY + 'direction = "approaching"'
    assert replay(EMPTY, passing, hold(5), arrives(KNOWN), tables=tables) == [
        "shut: its direction is right, not approaching",
        "opened",
    ]


def test_a_replay_does_not_open_unless_asked(replay):
    (decision,) = replay(EMPTY, arrives(KNOWN), tables=ZONE + GATE)
    assert "replayed file" in decision


def test_the_lists_outlive_a_damaged_log(replay, tmp_path):
    replay(EMPTY, arrives(STRANGER))
    (log,) = (tmp_path / "data").glob("*.db")
    log.write_bytes(os.urandom(8192))
    assert replay(EMPTY, arrives(KNOWN)) == ["opened"]


def run_command(*arguments):
    with process(*arguments, GPIOZERO_PIN_FACTORY="mock") as child:
        output, errors = child.communicate(timeout=120)
    assert child.returncode == 0, errors
    return output


def test_the_commands_queue_forget_and_deliver(tmp_path, broker, receiver):
    heard = broker.start().subscribe()
    config = write_config(tmp_path, ZONE + REPLAY + mqtt_table(broker) + webhook_table(receiver))
    source = clip(tmp_path / "clip.mp4", EMPTY, arrives(KNOWN), leaves(KNOWN), arrives(STRANGER))
    known, stranger = (BarCodeReader().read(arrives(n)[-1])[0].text for n in (KNOWN, STRANGER))
    run_command("list", "add", "allow", known, "--config", config)
    run_command("run", "--config", config, "--source", source)
    wait_until(lambda: len(heard.events()) == 5)
    assert heard.on("edge-lpr/north/picture")[0].startswith(b"\xff\xd8")

    run_command("forget", stranger, "--config", config)
    assert not files_holding(tmp_path / "data", stranger.encode())
    receiver.start()
    run_command("run", "--config", config, "--source", clip(tmp_path / "empty.mp4", hold(1)))
    logged = json.loads(run_command("log", "--config", config, "--format", "json"))
    assert [(event["id"], event["event"], event["late"]) for event in receiver.events()] == [
        (logged["id"], event, True) for event in ("confirmed", "gate", "ended")
    ]


def test_the_gate_and_the_messages_work_from_a_start_on_a_full_disk(tmp_path, receiver):
    can_mount = False
    with suppress(OSError):
        can_mount = subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode == 0
    if not can_mount:
        pytest.skip("a small file system needs unshare and root")
    put_on_list(tmp_path, "allow", BarCodeReader().read(arrives(KNOWN)[-1])[0].text)
    shutil.move(tmp_path / "data/lists.json", tmp_path)
    config = write_config(tmp_path, ZONE + REPLAY + webhook_table(receiver.start()))
    source = clip(tmp_path / "clip.mp4", EMPTY, arrives(KNOWN))
    script = (
        'mount -t tmpfs -o size=64k none "$0/data" && cp "$0/lists.json" "$0/data" || exit; '
        'head -c 1M /dev/zero > "$0/data/filler"; exec "$@"'
    )
    command = ["unshare", "-m", "sh", "-c", script, tmp_path, *COMMAND, "run"]
    result = subprocess.run(
        [*command, "--config", config, "--source", source],
        cwd=ROOT,
        env=os.environ | {"GPIOZERO_PIN_FACTORY": "mock"},
        capture_output=True,
        text=True,
    )
    assert ": opened" in result.stderr
    assert "outbox:" in result.stderr
    assert [event["event"] for event in receiver.events()] == ["confirmed", "gate", "ended"]
