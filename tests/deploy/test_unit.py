import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

UNIT = (Path(__file__).parents[2] / "systemd/edge-lpr.service").read_text()

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


def analyze(tmp_path, text, *arguments):
    path = tmp_path / "edge-lpr.service"
    path.write_text(text.replace("/usr/local/bin/edge-lpr", sys.executable))  # it must exist
    return subprocess.run(["systemd-analyze", *arguments, path], capture_output=True, text=True)


@needs_systemd
def test_systemd_accepts_every_line(tmp_path):
    result = analyze(tmp_path, UNIT, "verify", "--recursive-errors=no")
    assert (result.returncode, result.stderr) == (0, "")


@needs_systemd
def test_a_misspelt_key_would_be_noticed(tmp_path):
    misspelt = UNIT.replace("WatchdogSec", "WatchdogSecs")
    assert analyze(tmp_path, misspelt, "verify", "--recursive-errors=no").returncode != 0


@needs_systemd
def test_it_is_hardened_but_can_reach_the_camera(tmp_path):
    result = analyze(tmp_path, UNIT, "security", "--offline=true", "--threshold=25", "--json=short")
    assert result.returncode == 0
    enforced = {row["json_field"] for row in json.loads(result.stdout) if row["set"]}
    assert {"ProtectSystem", "NoNewPrivileges", "UserOrDynamicUser"} <= enforced
    assert not enforced & {
        "PrivateDevices",
        "ProtectClock",
        "ProcSubset",
        "RestrictAddressFamilies_AF_NETLINK",
        "RestrictAddressFamilies_AF_UNIX",
    }


def test_it_starts_offline_and_is_restarted_for_ever():
    lines = UNIT.splitlines()
    assert {"Type=notify", "Restart=always", "StartLimitIntervalSec=0"} <= set(lines)
    assert any(line.startswith("WatchdogSec=") for line in lines)
    assert "network-online" not in UNIT
    assert "time-sync" not in UNIT
