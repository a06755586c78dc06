import pytest
from werkzeug.exceptions import TooManyRequests, Unauthorized

from edge_lpr.config import load_config
from edge_lpr.errors import SettingError
from edge_lpr.secret import Secret
from edge_lpr.web.access import GUESS_SECONDS, MAX_GUESSES, MAX_SESSIONS, SESSION_SECONDS, Access


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_lockout_is_for_one_address_and_one_minute():
    clock = Clock()
    access = Access(Secret("password"), clock)
    for _ in range(MAX_GUESSES):
        with pytest.raises(Unauthorized):
            access.check_password(b"guess", "laptop")
    with pytest.raises(TooManyRequests):
        access.check_password(b"password", "laptop")
    access.check_password(b"password", "phone")
    clock.now += GUESS_SECONDS
    access.check_password(b"password", "laptop")


def test_sessions_end_and_do_not_pile_up():
    clock = Clock()
    access = Access(Secret("password"), clock)
    sessions = [access.open_session() for _ in range(MAX_SESSIONS + 1)]
    assert [access.is_open(session) for session in sessions] == [False] + [True] * MAX_SESSIONS
    clock.now += SESSION_SECONDS
    assert not any(map(access.is_open, sessions))


@pytest.mark.parametrize("table", ["port = 8080", 'password = ""', 'password = "short"'])
def test_there_is_no_page_without_a_fair_password(tmp_path, table):
    (tmp_path / "config.toml").write_text(f"[web]\n{table}")
    with pytest.raises(SettingError, match="password"):
        load_config(tmp_path / "config.toml")
