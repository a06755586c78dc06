"""Values from a request, with errors that name them."""

import re

import msgspec
from flask import request
from werkzeug.exceptions import BadRequest, UnsupportedMediaType


def text_field(name: str) -> str:
    """The one field of a JSON body. No HTML form can send JSON's content type."""
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with Content-Type: application/json.")
    try:
        return msgspec.json.decode(request.get_data(), type=dict[str, str])[name]
    except (ValueError, msgspec.DecodeError, KeyError):
        raise BadRequest(f'Expected a body like {{"{name}": "..."}}.') from None


def number_parameter(name: str, least: int = 0, most: int = 10**18) -> int | None:
    typed = request.args.get(name)
    if not typed:
        return None
    if not (re.fullmatch("[0-9]{1,18}", typed) and least <= int(typed) <= most):
        raise BadRequest(f"`{name}` must be a whole number from {least} to {most}.")
    return int(typed)


def flag_parameter(name: str) -> bool:
    typed = request.args.get(name, "").lower()
    if typed not in ("", "false", "0", "true", "1"):
        raise BadRequest(f"`{name}` must be true or false.")
    return typed in ("true", "1")
