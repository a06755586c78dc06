"""One connection to an MQTT broker, driven by the thread that uses it.

A failed connection is thrown away whole. paho would resend what it held on its next one, and an
old message would then arrive as if it were fresh.
"""

import socket
import ssl
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge_lpr.outputs.courier import DeliveryError
from edge_lpr.outputs.network import abandon, reason
from edge_lpr.outputs.settings import MqttSettings

KEEPALIVE_S = 30
ANSWER_TIMEOUT_S = 8.0
SLOWEST_BYTES_PER_S = 20_000  # a picture gets longer, on a weak mobile link


class RefusedError(DeliveryError):
    """The broker is there, and turned a message down."""


class BrokerConnection:
    def __init__(
        self, settings: MqttSettings, client_id: str, will_topic: str, tls: ssl.SSLContext | None
    ) -> None:
        port = settings.port or (8883 if tls else 1883)
        self._address = f"{settings.host}:{port}"
        self._answers: dict[int | None, ReasonCode] = {}  # by message id; None for the login
        self._heard: set[tuple[str, bytes]] = set()
        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=paho.MQTTv5 if settings.protocol == "5" else paho.MQTTv311,
            reconnect_on_failure=False,
        )
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_message = self._on_message
        client.will_set(will_topic, "offline", qos=1, retain=True)
        if settings.username is not None:
            password = settings.password.reveal() if settings.password else None
            client.username_pw_set(settings.username, password)
        if tls:
            client.tls_set_context(tls)
        try:
            client.connect(settings.host, port, KEEPALIVE_S)
        except OSError as error:
            raise DeliveryError(f"{self._address}: {reason(error)}") from None
        if isinstance(link := client.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if (answer := self._answer(None, ANSWER_TIMEOUT_S)).is_failure:
            self.abandon()
            raise DeliveryError(f"{self._address} refused the connection: {answer}")

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> None:
        """Returns once the broker has acknowledged it."""
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        answer = self._answer(sent.mid, ANSWER_TIMEOUT_S + len(payload) / SLOWEST_BYTES_PER_S)
        if answer.is_failure:
            raise RefusedError(f"{self._address} refused a message on {topic}: {answer}")

    def subscribe(self, topic: str) -> None:
        self._client.subscribe(topic)

    def listen(self) -> set[tuple[str, bytes]]:
        """Keeps the connection alive, and gives the topics and payloads heard since last time."""
        self._exchange(0, lambda: False)
        heard, self._heard = self._heard, set()
        return heard

    def disconnect(self) -> None:
        self._client.disconnect()

    def abandon(self) -> None:
        if isinstance(link := self._client.socket(), socket.socket):
            abandon(link)
            link.close()

    def _answer(self, key: int | None, timeout: float) -> ReasonCode:
        deadline = time.monotonic() + timeout
        while key not in self._answers:
            if time.monotonic() > deadline:
                self.abandon()
                raise DeliveryError(f"{self._address}: no answer in time")
            self._exchange(0.5, lambda: key in self._answers)
        return self._answers.pop(key)

    def _exchange(self, timeout: float, answered: Callable[[], bool]) -> None:
        if self._client.loop(timeout) != paho.MQTT_ERR_SUCCESS and not answered():
            self.abandon()
            raise DeliveryError(
                f"{self._address} closed the connection (if it keeps doing so, check `tls` and "
                "`protocol`, and that no other unit has this `unit_id`)"
            )

    def _on_connect(self, _client: Any, _data: Any, _flags: Any, code: ReasonCode, _: Any) -> None:
        self._answers[None] = code

    def _on_publish(self, _client: Any, _data: Any, mid: int, code: ReasonCode, _: Any) -> None:
        self._answers[mid] = code

    def _on_message(self, _client: Any, _data: Any, message: paho.MQTTMessage) -> None:
        self._heard.add((message.topic, bytes(message.payload)))
