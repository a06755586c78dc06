import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from edge_lpr.config import Config, load_config
from edge_lpr.errors import SettingError

CHECKOUT = Path(__file__).parents[2]
FOLDER = CHECKOUT / "firmware_config"
EXAMPLE = FOLDER / "config.example.toml"


def uncommented(tmp_path, secret):
    text = re.sub(r"(?m)^#(?=\S)", "", EXAMPLE.read_text()).replace('""', f'"{secret}"')
    (tmp_path / "config.toml").write_text(text)
    return load_config(tmp_path / "config.toml")


def test_the_example_sets_malaysia_and_turns_nothing_on():
    config = load_config(EXAMPLE)
    assert config.reader.region == "my"
    assert config.source == Config().source
    assert not any([config.web, config.gate, config.mqtt, config.webhooks])
    assert config.store.retention_days is None


def test_every_commented_setting_loads(tmp_path):
    config = uncommented(tmp_path, "a secret of some length")
    assert all([config.web, config.gate, config.mqtt, config.webhooks, config.scene.zone])
    assert config.source == Config().source  # the defaults that it shows are the real ones


def test_the_example_holds_no_password_that_works(tmp_path):
    with pytest.raises(SettingError, match=r"secret|password"):
        uncommented(tmp_path, "")


def test_the_boot_fragment_is_in_the_firmwares_format():
    lines = (FOLDER / "config.txt").read_text().splitlines()
    assert max(map(len, lines)) <= 98  # the firmware drops the rest
    settings = [line for line in lines if line and not line.startswith("# ")]
    assert all(re.fullmatch(r"#?\w+=[^\s#]+", line) for line in settings)
    assert [line for line in settings if line[0] != "#"] == ["dtparam=watchdog=on"]


@pytest.mark.parametrize("release", ["bookworm", "trixie"])
def test_the_installers_versions_meet_the_projects_needs(release):
    lines = (FOLDER / f"constraints/{release}.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert "numpy" not in pins
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for needed in map(Requirement, project["dependencies"] + extras["mqtt"] + extras["web"]):
        applies = not needed.marker or needed.marker.evaluate({"platform_machine": "aarch64"})
        if applies and needed.name != "numpy":
            assert pins.get(needed.name, "0") in needed.specifier, f"{needed}: run wheels.sh"


@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), (["uninstal"], 2)])
def test_the_installer_explains_itself(arguments, code):
    result = subprocess.run([FOLDER / "install.sh", *arguments], capture_output=True, text=True)
    assert result.returncode == code
    assert (result.stdout + result.stderr).startswith("Usage:")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_the_scripts_pass_shellcheck():
    scripts = [FOLDER / "install.sh", *(CHECKOUT / "benchmarks/platform").glob("*.sh")]
    result = subprocess.run(["shellcheck", "-x", *scripts], cwd=CHECKOUT, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()
