import http.client
import socket
import threading
import time

import pytest

from edge_lpr.web import server
from edge_lpr.web.server import Page


def status_of(unit, path):
    connection = http.client.HTTPConnection("127.0.0.1", unit.config.web.port, timeout=10)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


def wait_for(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_it_listens_on_loopback_alone_and_leaves_nothing_behind(unit):
    address = "127.0.0.1", unit.config.web.port
    before = set(threading.enumerate())
    with Page(unit.config, unit.status):
        assert (status_of(unit, "/"), status_of(unit, "/api/visits")) == (200, 401)
        socket.create_server(("127.0.0.2", address[1])).close()  # taken, if it listened everywhere
        idle = socket.create_connection(address)
    idle.close()
    wait_for(lambda: set(threading.enumerate()) <= before)
    socket.create_server(address).close()


def test_a_busy_port_is_reported_and_tried_again(unit, monkeypatch):
    monkeypatch.setattr(server, "RETRY_S", 0.05)
    squatter = socket.create_server(("127.0.0.1", unit.config.web.port))
    with Page(unit.config, unit.status):
        assert "in use" in unit.status.health().problems["web"]
        squatter.close()
        wait_for(lambda: unit.status.health().ok)
        assert status_of(unit, "/") == 200


def test_an_oversized_upload_is_refused_before_it_is_sent(unit):
    with (
        Page(unit.config, unit.status),
        socket.create_connection(("127.0.0.1", unit.config.web.port), timeout=10) as connection,
    ):
        connection.sendall(
            b"POST /api/read HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 1000000000\r\n\r\n"
        )
        assert b" 413 " in connection.recv(100)


def test_stopping_never_writes_to_a_pipe_that_the_server_has_closed(unit, monkeypatch):
    with Page(unit.config, unit.status) as page:
        wake = page._server.trigger._physical_pull

        def woken_just_before():  # as by a request that has just finished
            wake()
            time.sleep(0.2)
            wake()

        monkeypatch.setattr(page._server.trigger, "_physical_pull", woken_just_before)
    assert not page._thread.is_alive()
