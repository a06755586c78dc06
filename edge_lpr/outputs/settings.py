"""The [gate], [watch], [mqtt] and [[webhooks]] tables of the config."""

import base64
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from edge_lpr.secret import Address, Secret
from edge_lpr.types import STRICT_THRESHOLD

EventName = Literal["confirmed", "updated", "ended", "gate"]
TopicPrefix = Annotated[str, Meta(pattern=r"\A[\w.-]+(/[\w.-]+)*\Z", max_length=200)]
MIN_SECRET_LENGTH = 16


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class GateSettings(Table, frozen=True, kw_only=True):
    pin: Annotated[int, Meta(ge=2, le=27)]  # the BCM number
    active_high: bool = True
    pulse_s: Annotated[float, Meta(ge=0.05, le=30)] = 0.5
    direction: Literal["approaching", "receding", "left", "right"] | None = None
    # Lower, and a misread opens the gate sooner or later; higher, and dirty plates wait.
    min_confidence: Annotated[float, Meta(ge=0.5, le=1)] = STRICT_THRESHOLD
    # More is safer, and slower by one frame each.
    agreeing_frames: Annotated[int, Meta(ge=2, le=100)] = 3
    o_equals_zero: bool = False
    allow_replay: bool = False

    def __post_init__(self) -> None:
        if self.active_high and self.pin in (2, 3):
            raise ValueError(f"GPIO {self.pin} is wired high, so the gate would open at boot")


class WatchSettings(Table, frozen=True, kw_only=True):
    near: bool = False  # also flag plates that are one character away


class MqttSettings(Table, frozen=True, kw_only=True):
    host: Annotated[str, Meta(pattern=r"\A[\w.:-]+\Z")]
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None  # 8883 with TLS, else 1883
    username: str | None = None
    password: Secret | None = None
    tls: bool = False
    ca_file: Path | None = None  # the system's authorities if unset
    cert_file: Path | None = None
    key_file: Path | None = None
    protocol: Literal["5", "3.1.1"] = "5"
    prefix: TopicPrefix = "edge-lpr"
    pictures: bool = True
    home_assistant: bool = True
    discovery_prefix: TopicPrefix = "homeassistant"

    def __post_init__(self) -> None:
        if self.password is not None and self.username is None:
            raise ValueError("`password` needs a `username`")
        if (self.ca_file or self.cert_file or self.key_file) and not self.tls:
            raise ValueError("`ca_file`, `cert_file` and `key_file` need `tls = true`")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs a `cert_file`")


class WebhookSettings(Table, frozen=True, kw_only=True):
    url: Address
    secret: Secret
    # Queued messages belong to the name, so they follow when the URL is put right.
    name: Annotated[str, Meta(pattern=r"\A[\w-]{1,40}\Z")] = "default"
    format: Literal["json", "openalpr"] = "json"
    events: Annotated[tuple[EventName, ...], Meta(min_length=1)] | None = None
    headers: dict[str, Secret] = {}
    ca_file: Path | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=60)] = 10.0

    def __post_init__(self) -> None:
        if not _is_web_address(self.url.reveal()):
            raise ValueError(
                "`url` must be an http:// or https:// address, in ASCII with no spaces"
            )
        if len(self.signing_key) < MIN_SECRET_LENGTH:
            raise ValueError(f"`secret` must hold at least {MIN_SECRET_LENGTH} bytes")
        for name, value in self.headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+\n[ -~]*", f"{name}\n{value.reveal()}"):
                raise ValueError("`headers` must be plain ASCII, each on one line")

    @property
    def signing_key(self) -> bytes:
        """Standard Webhooks writes a key as `whsec_` and Base64. Other text is its own key."""
        secret = self.secret.reveal()
        if not secret.startswith("whsec_"):
            return secret.encode()
        try:
            return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
        except ValueError:
            raise ValueError("a `secret` that starts with whsec_ must go on in Base64") from None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message may quote a password
        return False
    return has_host and parts.scheme in ("http", "https") and bool(re.fullmatch("[!-~]+", url))
