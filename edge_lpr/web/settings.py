"""The `[web]` section of the config."""

from typing import Annotated

from msgspec import Meta, Struct


class WebSettings(Struct, frozen=True, forbid_unknown_fields=True):
    password: Annotated[str, Meta(min_length=8)]  # for people
    token: Annotated[str, Meta(min_length=16, pattern=r"^[\w.~+/=-]+$")] | None = None  # programs
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080

    def __repr__(self) -> str:
        return f"WebSettings(host={self.host!r}, port={self.port})"
