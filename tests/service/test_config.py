from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr import config as settings
from edge_lpr.config import find_data_dir, load_config
from edge_lpr.errors import SettingError
from edge_lpr.secret import Address


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "config.toml").write_text(text)
        return tmp_path / "config.toml"

    return write


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[store]\nretension_days = 3", "unknown key `store.retension_days`"),
        ("[camera]", "unknown key `camera`"),
        ("[store]\nretention_days = 0", "`store.retention_days`"),
        ("[store]\nretention_days = nan", "`store.retention_days`"),
        ("[source]\nrotation = 45", "`source.rotation`"),
        ("[source]\nurl = 5", "`source.url`"),
        ("[scene]\nzone = [[0, 0], [640, 0], [0, 1]]", r"`scene.zone\[1\]\[0\]`"),
        ("[scene]\nzone = [[0, 0], [0.5, 0.5], [1, 1]]", "`zone` encloses nothing"),
        ("[gate]\npin = 17", "`scene.zone` or `gate.direction`"),
        ("[mqtt]\nport = 1883", "missing key `mqtt.host`"),
        ("source = 3", "`source`"),
        ("[source\n", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_names_its_key_and_file(written, text, message):
    with pytest.raises(SettingError, match=message) as caught:
        load_config(written(text), {"source.fps": 10})
    assert "config.toml" in str(caught.value)


def test_flags_beat_the_file_and_paths_start_from_its_folder(written, tmp_path):
    path = written(
        '\ufeffdata_dir = "d"\n[reader]\nregion = "my"\nthreads = 2\n[source]\nurl = "a.mp4"'
    )
    config = load_config(path, {"reader.region": "sg", "reader.threads": None})
    assert (config.data_dir, config.reader.region) == (tmp_path / "d", "sg")
    assert config.reader.threads == 2


def test_an_installed_config_and_its_data_are_found_with_no_flags(written, tmp_path, monkeypatch):
    monkeypatch.delenv("EDGE_LPR_CONFIG", raising=False)
    monkeypatch.setattr(settings, "SYSTEM_CONFIG", written('[reader]\nregion = "my"'))
    monkeypatch.setattr(settings, "SYSTEM_DATA_DIR", tmp_path)
    assert load_config().reader.region == "my"
    assert find_data_dir() == tmp_path
    assert find_data_dir(Path("here")) == Path.cwd() / "here"


def test_nothing_is_sent_or_expires_by_default(written):
    config = load_config(written(""))
    assert not (config.gate or config.mqtt or config.webhooks or config.web)
    assert config.store.retention_days is None


def test_passwords_are_in_no_repr(written):
    text = """
        source.url = "rtsp://admin:hunter2@camera/x"
        mqtt = {host = "broker", username = "u", password = "hunter2"}
        web.password = "hunter2hunter2"
        webhooks = [{url = "https://h/hunter2", secret = "hunter2hunter2hunter2"}]
    """
    assert "hunter2" not in repr(load_config(written(text)))


@given(
    st.text("/?#@: %[]\n", max_size=4),
    st.sampled_from(
        [
            "rtsp://admin:{}@camera:554/stream",
            "http://camera/video?user=admin&password={}",
            "rtsp://camera/user=admin_password={}",
            "rtsp:/admin:{}@camera",
            "admin:{}@camera/stream",
        ]
    ),
)
def test_an_address_never_shows_its_password(awkward, url):
    shown = str(Address(url.format(f"hunter{awkward}secret")))
    assert "hunter" not in shown
    assert "secret" not in shown
