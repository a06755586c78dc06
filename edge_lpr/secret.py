"""Config values that must reach no log, error, page or message."""

import re


class Secret:
    """A password or key. Only `reveal` gives it; printing it gives stars."""

    __slots__ = ("_value",)

    def __init__(self, value: str) -> None:
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __str__(self) -> str:
        return "***"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)


class Address(Secret):
    """A URL, device or file. A URL prints as its scheme and host alone.

    Cameras and webhooks keep passwords in the path and query as well as before the `@`.
    """

    __slots__ = ()

    @property
    def scheme(self) -> str:
        found = re.match(r"\s*([A-Za-z][A-Za-z0-9+.-]*)://", self._value)
        return found[1].lower() if found else ""

    def __str__(self) -> str:
        if not self.scheme:
            # A mistyped URL holds its password all the same.
            return re.sub(r"(?s)^.*:.*@", "***@", self._value)
        authority, *rest = re.split(r"[/?#]", self._value.partition("://")[2], maxsplit=1)
        # With an @ further on, what looks like the host may be the start of a password.
        host = "***" if rest and "@" in rest[0] else authority.rpartition("@")[2]
        return f"{self.scheme}://{host}"
