"""What MQTT and webhooks share: trust, and giving up on a connection."""

import socket
import ssl
import struct
from contextlib import suppress
from pathlib import Path

from edge_lpr.errors import SettingError


def tls_context(
    table: str, ca_file: Path | None, cert_file: Path | None = None, key_file: Path | None = None
) -> ssl.SSLContext:
    """Always checks the server's certificate and name."""
    key = "ca_file"
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if cert_file:
            key = "cert_file` or `key_file"
            context.load_cert_chain(cert_file, key_file, password="")  # never prompt for one
    except OSError as error:
        raise SettingError(f"{table}: cannot load `{key}`: {reason(error)}") from None
    return context


def abandon(connection: socket.socket) -> None:
    """Wakes whoever waits on it, and drops unsent bytes, which could else arrive minutes late."""
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.shutdown(socket.SHUT_RDWR)


def reason(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason or 'not a certificate or key in PEM form'})"
    if isinstance(error, TimeoutError):
        return "no answer in time"
    return error.strerror or "the connection was closed"
