"""Posts each message to a URL, signed as the Standard Webhooks specification lays down."""

import base64
import hmac
import http.client
import threading
import time
from contextlib import closing
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from edge_lpr.openalpr import Formats, openalpr_document
from edge_lpr.outputs.courier import DeliveryError
from edge_lpr.outputs.messages import Message
from edge_lpr.outputs.network import abandon, reason, tls_context
from edge_lpr.outputs.settings import WebhookSettings
from edge_lpr.types import Box, Plate

_DEFAULT_EVENTS = {
    "json": ("confirmed", "updated", "ended", "gate"),
    "openalpr": ("confirmed", "updated"),  # its consumers take each post for a new reading
}


class Webhook:
    def __init__(self, settings: WebhookSettings, formats: Formats | None = None) -> None:
        self.name = f"webhook {settings.name}"
        self._settings, self._formats = settings, formats
        self._url = urlsplit(settings.url.reveal())
        secure = self._url.scheme == "https"
        self._tls = tls_context("webhooks", settings.ca_file) if secure else None

    def wants(self, event: str) -> bool:
        return event in (self._settings.events or _DEFAULT_EVENTS[self._settings.format])

    def tend(self) -> None:
        """Nothing stays open between messages."""

    def close(self) -> None:
        """Nothing stays open between messages."""

    def send(self, message: Message) -> None:
        try:
            with closing(self._connection()) as connection:
                status = self._post(connection, message)
        except OSError as error:
            raise DeliveryError(f"{self._settings.url}: {reason(error)}") from None
        except http.client.HTTPException:
            raise DeliveryError(f"{self._settings.url}: its answer is not HTTP") from None
        # A redirect is not followed: plates go only where the config says.
        if not 200 <= status < 300:
            raise DeliveryError(f"{self._settings.url} answered with status {status}")

    def _connection(self) -> http.client.HTTPConnection:
        host, timeout = str(self._url.hostname), self._settings.timeout_s
        if self._tls:
            port = self._url.port or http.client.HTTPS_PORT
            return http.client.HTTPSConnection(host, port, timeout=timeout, context=self._tls)
        return http.client.HTTPConnection(host, self._url.port or 80, timeout=timeout)

    def _post(self, connection: http.client.HTTPConnection, message: Message) -> int:
        deadline = time.monotonic() + self._settings.timeout_s
        connection.connect()
        link = connection.sock
        # A socket's time-out is for each read, so an answer that trickles would outlast it.
        guard = threading.Timer(deadline - time.monotonic(), abandon, [link])
        guard.daemon = True
        guard.start()
        try:
            body = msgspec.json.encode(self._document(message))
            target = (self._url.path or "/") + (f"?{self._url.query}" if self._url.query else "")
            headers = self._headers(message.fields["message_id"], body)
            connection.request("POST", target, body, headers)
            with connection.getresponse() as response:
                if time.monotonic() >= deadline:  # cut short, it can look complete
                    raise TimeoutError
                return response.status
        except (OSError, http.client.HTTPException):
            abandon(link)
            if time.monotonic() >= deadline:
                raise TimeoutError from None
            raise
        finally:
            guard.cancel()

    def _document(self, message: Message) -> dict[str, Any]:
        fields = message.as_json()
        if self._settings.format == "json":
            return fields
        plate = Plate(fields["text"], fields["confidence"], Box(*fields["box"]))
        captured = datetime.fromisoformat(fields["last_seen"]).timestamp()
        width, height = fields["frame_size"]
        return {
            **openalpr_document([plate], width, height, epoch_time=captured, formats=self._formats),
            "uuid": fields["id"],
            "camera_id": 1,
            "site_id": fields["unit_id"],
            "late": fields["late"],
        }

    def _headers(self, message_id: str, body: bytes) -> dict[str, str]:
        sent = str(int(time.time()))
        signed = f"{message_id}.{sent}.".encode() + body
        signature = hmac.digest(self._settings.signing_key, signed, "sha256")
        headers = {"content-type": "application/json", "user-agent": "edge-lpr"}
        if self._url.username is not None:
            login = unquote(f"{self._url.username}:{self._url.password or ''}")
            headers["authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        return {
            **headers,
            **{name.lower(): value.reveal() for name, value in self._settings.headers.items()},
            "webhook-id": message_id,
            "webhook-timestamp": sent,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
