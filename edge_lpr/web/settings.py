"""The [web] table of the config."""

from typing import Annotated

from msgspec import Meta, Struct

from edge_lpr.secret import Secret

MIN_PASSWORD_LENGTH = 8


class WebSettings(Struct, frozen=True, forbid_unknown_fields=True):
    password: Secret
    host: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.:%-]+\Z")] = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8080

    def __post_init__(self) -> None:
        if len(self.password.reveal()) < MIN_PASSWORD_LENGTH:
            raise ValueError(f"`password` needs at least {MIN_PASSWORD_LENGTH} characters")
