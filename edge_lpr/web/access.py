"""Who may use the page: a password, the sessions that it opens, and no other site."""

import hmac
import secrets
import threading
import time
from collections.abc import Callable

from flask import Request
from werkzeug.exceptions import Forbidden, TooManyRequests, Unauthorized

from edge_lpr.secret import Secret

SESSION_SECONDS = 7 * 24 * 3600
MAX_SESSIONS = 64
MAX_GUESSES, GUESS_SECONDS = 5, 60
MAX_GUESSERS = 256


class Access:
    """Sessions live in memory and age by a steady clock: a Pi's wall clock may jump by years."""

    def __init__(self, password: Secret, clock: Callable[[], float] = time.monotonic) -> None:
        self._password = password.reveal().encode()
        self._clock = clock
        self._lock = threading.Lock()
        self._sessions: dict[str, float] = {}  # when each ends
        self._guesses: dict[str, tuple[float, int]] = {}  # by address: when forgotten, how many

    def check_password(self, offered: bytes, address: str) -> None:
        now = self._clock()
        with self._lock:
            self._guesses = {who: seen for who, seen in self._guesses.items() if seen[0] > now}
            forgotten, count = self._guesses.get(address, (now + GUESS_SECONDS, 0))
            if count >= MAX_GUESSES or len(self._guesses) >= MAX_GUESSERS:
                raise TooManyRequests(
                    "Too many wrong passwords. Try again in a minute.",
                    retry_after=round(forgotten - now) + 1,
                )
            if not hmac.compare_digest(offered, self._password):
                self._guesses[address] = forgotten, count + 1
                raise Unauthorized("That is not the password.")

    def open_session(self) -> str:
        session = secrets.token_urlsafe(32)
        with self._lock:
            if len(self._sessions) >= MAX_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
            self._sessions[session] = self._clock() + SESSION_SECONDS
        return session

    def is_open(self, session: str) -> bool:
        return self._sessions.get(session, float("-inf")) > self._clock()

    def close_session(self, session: str) -> None:
        with self._lock:
            self._sessions.pop(session, None)


def refuse_other_sites(request: Request) -> None:
    """Browsers say where a request came from. Over plain HTTP on a LAN, only `Origin` does."""
    if site := request.headers.get("Sec-Fetch-Site"):
        ours = site in ("same-origin", "none")
    else:
        origin = request.origin
        ours = origin is None or origin.partition("://")[2] == request.headers.get("Host")
    if not ours:
        raise Forbidden("Requests from other sites are refused.")
