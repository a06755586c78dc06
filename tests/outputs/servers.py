"""Real servers on loopback: mosquitto, a subscriber to it, and a webhook receiver."""

import getpass
import json
import shutil
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from paho.mqtt import client as paho

MOSQUITTO = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def make_certificate(folder, name="server"):
    """Self-signed for 127.0.0.1, so that it is its own authority."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    options = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
    )
    command = ["openssl", *options.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class Broker:
    """`port` is for the unit, and takes `lines` of config. Subscribers have an open port."""

    def __init__(self, folder):
        self.folder, self.port, self.open_port = folder, free_port(), free_port()
        self.process, self.subscribers = None, []

    def start(self, *lines):
        config = self.folder / "mosquitto.conf"
        settings = [
            "per_listener_settings true",
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_location {self.folder}/",
            "max_queued_messages 100000",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            *(lines or ["allow_anonymous true"]),
            f"listener {self.open_port} 127.0.0.1",
            "allow_anonymous true",
        ]
        config.write_text("\n".join(settings) + "\n")
        self.process = subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL)
        wait_until(self._is_listening)
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def close(self):
        for subscriber in self.subscribers:
            subscriber.close()
        self.stop()

    def subscribe(self, topic="#"):
        self.subscribers.append(Subscriber(self.open_port, topic, len(self.subscribers)))
        return self.subscribers[-1]

    def password_file(self, user, password):
        path = self.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", path, user, password], check=True)
        return path

    def _is_listening(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.open_port)) == 0


class Subscriber:
    """Its session lasts, so that it misses nothing while it reconnects."""

    def __init__(self, port, topic, number):
        self.messages, subscribed = [], threading.Event()
        self.client = paho.Client(
            paho.CallbackAPIVersion.VERSION2, f"s{number}", clean_session=False
        )
        self.client.on_message = lambda _client, _data, message: self.messages.append(message)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.reconnect_delay_set(1, 1)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe(topic, qos=1)
        self.client.loop_start()
        assert subscribed.wait(30)

    def on(self, topic):
        return [message.payload for message in list(self.messages) if message.topic == topic]

    def events(self, unit="north"):
        return [json.loads(payload) for payload in self.on(f"edge-lpr/{unit}/event")]

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


class Receiver:
    """`answer` replies to a request, and `taken` has those that it accepted."""

    def __init__(self):
        self.port, self.server = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}/plates"
        self.tried, self.taken = [], []
        self.answer = lambda handler: reply(handler, 204)

    def start(self, certificate=None):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                request = SimpleNamespace(path=self.path, headers=dict(self.headers), body=body)
                receiver.tried.append(request)
                self.take = lambda: receiver.taken.append(request)
                receiver.answer(self)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
            self.url = self.url.replace("http:", "https:")
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def events(self):
        return [json.loads(request.body) for request in list(self.taken)]

    def close(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()


def reply(handler, status, **headers):
    if status < 300:
        handler.take()
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()
