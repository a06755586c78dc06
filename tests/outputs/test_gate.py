import logging
import time

import pytest
from gpiozero import OutputDevice

from edge_lpr.errors import SettingError
from edge_lpr.similar import within_one_edit
from edge_lpr.store.lists import editing_lists
from edge_lpr.types import Box
from tests.outputs.rig import GATE, ZONE, pulses, put_on_list, running
from tests.outputs.servers import wait_until

CAR = "WXY1234"


@pytest.fixture
def outcome(tmp_path, pin):
    """The last decision on one visit, which the pin must bear out."""

    def outcome(texts, allowed=(CAR,), tables=ZONE + GATE, live=True, **facts):
        put_on_list(tmp_path, "allow", *allowed)
        with running(tmp_path, tables, live=live) as unit:
            decision = unit.noted(unit.show(texts, **facts))[-1]
        assert pulses(pin) == (decision == "opened")
        return decision

    return outcome


def test_600_frames_of_one_car_give_one_pulse(outcome):
    assert outcome([CAR] * 600, allowed=["wxy 1234"]) == "opened"


def test_no_text_one_edit_away_opens(outcome):
    assert outcome([CAR] * 20, within_one_edit(CAR) - {CAR}) == "shut: not on the allow list"


@pytest.mark.parametrize(
    ("texts", "facts", "reason"),
    [
        ([CAR] * 20, {"confidence": 0.85}, "too few sure frames"),
        (["WXY1284", "WXY1284", CAR, CAR], {}, "too few sure frames"),
        ([CAR] * 6, {"fps": 60}, "too few sure frames"),
        (["WXY1284", CAR] * 10, {}, "frames disagree"),
        ([CAR] * 20, {"standing": True}, "already there"),
        ([CAR] * 20, {"lag": 15}, "lags too far"),
        ([CAR] * 20, {"live": False}, "replayed file"),
        ([CAR + "5"] + [CAR] * 50, {}, "a longer plate"),
        (["B" + CAR] * 2 + [CAR] * 50, {}, "a longer plate"),
        ([CAR[:-2]] * 2 + [CAR] * 8, {}, "coming into sight"),
        ([CAR] * 20, {"box": Box(520, 200, 120, 28)}, "behind a border"),
    ],
)
def test_reasons_to_stay_shut(outcome, texts, facts, reason):
    assert reason in outcome(texts, **facts)


@pytest.mark.parametrize("first", ["WXY1284", "WXY123"])
def test_early_misreads_are_outvoted(outcome, first):
    assert outcome([first] * 2 + [CAR] * 14) == "opened"


@pytest.mark.parametrize(("left", "opens"), [(0.6, False), (0.65, True)])
def test_a_mask_beside_the_plate_may_hide_a_character(outcome, left, opens):
    masks = f"masks = [[[{left}, 0], [1, 0], [1, 1], [{left}, 1]]]\n"
    assert (outcome([CAR] * 9, tables=ZONE + masks + GATE) == "opened") is opens


def test_a_plate_that_goes_behind_a_post_does_not_open_as_a_new_visit(tmp_path, pin):
    put_on_list(tmp_path, "allow", "WXY1")
    with running(tmp_path, ZONE + GATE) as unit:
        unit.show([CAR] * 3)
        assert "longer plate" in unit.noted(unit.show(["WXY1"] * 9))[-1]
    assert pulses(pin) == 0


@pytest.mark.parametrize(
    ("option", "decision"),
    [("", "shut: the allow list spells it with O for 0, or 0 for O"), ("true", "opened")],
)
def test_o_is_not_zero_unless_asked(outcome, option, decision):
    tables = ZONE + GATE + (f"o_equals_zero = {option}" if option else "")
    assert outcome(["VD020P"] * 9, ["VDO20P"], tables) == decision


@pytest.mark.parametrize("direction", ["approaching", "receding", None])
def test_only_the_set_direction_opens(outcome, direction):
    decision = outcome([CAR] * 9, tables=GATE + 'direction = "approaching"', direction=direction)
    assert (decision == "opened") is (direction == "approaching")


@pytest.mark.parametrize(
    ("dates", "reason"), [({"valid_until": 1.0}, "expired"), ({"valid_from": 9e9}, "not yet valid")]
)
def test_dates_count(outcome, tmp_path, dates, reason):
    put_on_list(tmp_path, "allow", CAR, **dates)
    assert outcome([CAR] * 9) == f"shut: its entry is {reason}"


def test_the_pulse_comes_at_once_and_ends_by_itself(tmp_path, pin):
    put_on_list(tmp_path, "allow", CAR)
    with running(tmp_path, ZONE + "[gate]\npin = 17\npulse_s = 0.3") as unit:
        unit.show([CAR] * 4)
        assert pulses(pin) == 1
        wait_until(lambda: not pin.state)
        assert pin.states[-1].timestamp >= 0.25


def test_lists_change_without_a_restart(tmp_path, pin):
    with running(tmp_path, ZONE + GATE) as unit:
        assert unit.noted(unit.visit(CAR)) == ["shut: not on the allow list"]
        put_on_list(tmp_path, "allow", CAR)
        wait_until(lambda: unit.noted(unit.visit(CAR))[-1] == "opened")
        with editing_lists(tmp_path / "data", time.time()) as lists:
            lists.allow.clear()
        wait_until(lambda: unit.noted(unit.visit(CAR)) == ["shut: not on the allow list"])


@pytest.mark.parametrize("active_high", [True, False])
def test_the_pin_is_never_driven_active_at_start_restart_or_stop(
    tmp_path, pin, monkeypatch, active_high
):
    driven, set_function, set_state = [], pin._set_function, pin._set_state

    def as_lgpio_does(function):
        set_function(function)
        if function == "output":
            pin.state = False

    monkeypatch.setattr(pin, "_set_function", as_lgpio_does)
    monkeypatch.setattr(pin, "_set_state", lambda level: (driven.append(level), set_state(level)))
    tables = f"{ZONE}[gate]\npin = 17\npulse_s = 30\nactive_high = {str(active_high).lower()}"
    put_on_list(tmp_path, "allow", CAR)
    for _ in range(2):
        with running(tmp_path, tables):
            assert pin.state != active_high
    assert active_high not in driven
    with running(tmp_path, tables) as unit:
        unit.visit(CAR)
        assert (pin.function, pin.state) == ("output", active_high)
    assert pin.state != active_high, "a stop ends a pulse"


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (GATE, "needs `scene.zone` or `gate.direction`"),
        (ZONE + GATE + '[reader]\nengine = "classic"', "classic engine"),
        (ZONE + "[gate]\npin = 3", "would open at boot"),
        (ZONE + GATE + "agreeing_frames = 1", "gate.agreeing_frames"),
    ],
)
def test_unsafe_settings_are_refused(tmp_path, pin, tables, message):
    with pytest.raises(SettingError, match=message), running(tmp_path, tables):
        pass


def test_a_pin_in_use_is_named(tmp_path, pin):
    with OutputDevice(17), pytest.raises(SettingError, match="GPIO 17"):
        running(tmp_path, ZONE + GATE).__enter__()


def test_decisions_reach_the_journal_without_the_plate(outcome, caplog):
    with caplog.at_level(logging.INFO):
        outcome([CAR] * 9)
    assert ": opened" in caplog.text
    assert CAR not in caplog.text
