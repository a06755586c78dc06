"""What a unit publishes over MQTT. Nothing that holds a plate is retained on the broker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from msgspec import json

from edge_lpr.outputs.broker import BrokerConnection, RefusedError
from edge_lpr.outputs.courier import DeliveryError
from edge_lpr.outputs.home_assistant import discovery_documents
from edge_lpr.outputs.messages import Message
from edge_lpr.outputs.network import tls_context
from edge_lpr.outputs.settings import MqttSettings
from edge_lpr.status import Status

HEALTH_EVERY_S = 60.0  # and at once when a problem comes or goes


class Mqtt:
    name = "mqtt"

    def __init__(
        self,
        settings: MqttSettings,
        unit_id: str,
        status: Status,
        picture_for: Callable[[str], bytes | None],
    ) -> None:
        """`picture_for` gives the JPEG that goes with a message id, if it is still at hand."""
        self._settings, self._unit_id = settings, unit_id
        self._status, self._picture_for = status, picture_for
        self._base = f"{settings.prefix}/{unit_id}"
        self._home_assistant_status = f"{settings.discovery_prefix}/status"
        files = settings.ca_file, settings.cert_file, settings.key_file
        self._tls = tls_context("mqtt", *files) if settings.tls else None
        self._broker: BrokerConnection | None = None
        self._told_health: tuple[Any, ...] = ()
        self._health_due = 0.0
        self._last_visit: str | None = None

    def wants(self, event: str) -> bool:
        return True

    def tend(self) -> None:
        with self._connected() as broker:
            if (self._home_assistant_status, b"online") in broker.listen():
                self._announce(broker)
            self._tell_health(broker)

    def send(self, message: Message) -> None:
        with self._connected() as broker:
            fields = message.as_json()
            payload = json.encode(fields)
            broker.publish(f"{self._base}/event", payload)
        if fields["event_type"] == "confirmed":
            self._last_visit = fields["id"]
        if fields["id"] == self._last_visit and fields["event_type"] in ("confirmed", "updated"):
            self._show(payload, self._picture_for(fields["message_id"]))

    def close(self) -> None:
        if self._broker:
            with suppress(DeliveryError):
                self._broker.publish(f"{self._base}/status", "offline", retain=True)
                self._broker.disconnect()
            self._broker = None

    def _show(self, payload: bytes, picture: bytes | None) -> None:
        """The event has been delivered, so a broker that limits sizes must not bring it back."""
        try:
            with self._connected() as broker:
                broker.publish(f"{self._base}/last_plate", payload)
                if picture and self._settings.pictures:
                    broker.publish(f"{self._base}/picture", picture)
        except DeliveryError as error:
            self._status.notice("mqtt", f"a last plate or picture was not sent: {error}")

    @contextmanager
    def _connected(self) -> Iterator[BrokerConnection]:
        try:
            if self._broker is None:
                client_id, will_topic = f"edge-lpr-{self._unit_id}", f"{self._base}/status"
                self._broker = BrokerConnection(self._settings, client_id, will_topic, self._tls)
                self._greet(self._broker)
            yield self._broker
        except Exception:
            if self._broker:
                self._broker.abandon()
            self._broker = None
            raise

    def _greet(self, broker: BrokerConnection) -> None:
        self._health_due = 0.0
        if self._settings.home_assistant:
            broker.subscribe(self._home_assistant_status)
            self._announce(broker)
        broker.publish(f"{self._base}/status", "online", retain=True)

    def _announce(self, broker: BrokerConnection) -> None:
        try:
            for topic, document in discovery_documents(self._settings, self._unit_id).items():
                broker.publish(topic, json.encode(document) if document else b"", retain=True)
        except RefusedError as error:  # the plates may be welcome all the same
            self._status.notice("home assistant", str(error))

    def _tell_health(self, broker: BrokerConnection) -> None:
        health = self._status.health()
        state = health.problems, health.notices
        if state != self._told_health or time.monotonic() >= self._health_due:
            self._told_health, self._health_due = state, time.monotonic() + HEALTH_EVERY_S
            broker.publish(f"{self._base}/health", json.encode(asdict(health)), retain=True)
