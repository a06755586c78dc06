"""Serves the page from inside the service, on threads of its own."""

import logging
import socket
import threading
from typing import Any, Self

from waitress import create_server, wasyncore

from edge_lpr.config import Config
from edge_lpr.errors import SettingError
from edge_lpr.status import Status
from edge_lpr.web.app import create_app
from edge_lpr.web.settings import WebSettings
from edge_lpr.web.unit_routes import MAX_UPLOAD_BYTES

RETRY_S = 5.0

log = logging.getLogger(__name__)
# A screen of pictures always queues, which is no news.
logging.getLogger("waitress.queue").setLevel(logging.ERROR)


class Page:
    """Listens for as long as it is entered. A port that cannot be had never stops the reading."""

    def __init__(self, config: Config, status: Status) -> None:
        if config.web is None:
            raise SettingError("the page needs a [web] table with a password")
        self._web, self._status = config.web, status
        self._app = create_app(config, config.web.password, status)
        self._channels: dict[int, Any] = {}
        self._server: Any = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="page", daemon=True)

    def __enter__(self) -> Self:
        self._listen()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopping.set()
        if self._server:
            self._server.task_dispatcher.shutdown(timeout=2)
            # Only the server's own thread may close its sockets.
            with self._lock:
                self._server.trigger.pull_trigger(self._close_sockets)
        self._thread.join(timeout=2)

    def _close_sockets(self) -> None:
        with self._lock:  # or the trigger's own pipe may close while it is still being pulled
            wasyncore.close_all(self._channels)

    def _serve(self) -> None:
        # At boot, the address may not be ours yet.
        while not self._server:
            if self._stopping.wait(RETRY_S):
                return
            self._listen()
        self._server.run()

    def _listen(self) -> None:
        address = _address(self._web)
        try:
            listener = _bind(self._web)
        except (OSError, UnicodeError) as error:
            self._status.report("web", f"cannot listen on {address}: {error}")
            return
        with self._lock:
            if self._stopping.is_set():
                listener.close()
                return
            self._server = create_server(
                self._app,
                map=self._channels,
                sockets=[listener],
                ident="edge-lpr",
                # The app refuses large uploads with a reason. This bounds what is spooled first.
                max_request_body_size=MAX_UPLOAD_BYTES + 2**20,
                max_request_header_size=2**15,
                connection_limit=48,
                channel_timeout=20,
                cleanup_interval=5,
                asyncore_loop_timeout=10,
                asyncore_use_poll=True,
                log_socket_errors=False,
            )
        self._status.report("web", None)
        log.info("the page is at http://%s/", address)


def _bind(web: WebSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
    return socket.create_server((web.host, web.port), family=family)


def _address(web: WebSettings) -> str:
    return f"[{web.host}]:{web.port}" if ":" in web.host else f"{web.host}:{web.port}"
