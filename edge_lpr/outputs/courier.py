"""Empties the outbox towards one destination, on a thread of its own."""

import threading
import time
from typing import Protocol

import msgspec

from edge_lpr.outputs.messages import Message
from edge_lpr.status import Status
from edge_lpr.store.outbox import Outbox

IDLE_S = 1.0
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 15.0


class DeliveryError(Exception):
    """The other side did not take it. The text goes to the log, so it holds no secret."""


class Transport(Protocol):
    name: str  # its queue in the outbox, and its part in the health report

    def wants(self, event: str) -> bool: ...

    def tend(self) -> None:
        """Whatever has to be done before a message, and each second when there is none."""

    def send(self, message: Message) -> None:
        """Returns once the other side has taken the message."""

    def close(self) -> None: ...


class Courier:
    """Sends one message at a time, and tries it until it is taken: that is what keeps order."""

    def __init__(self, transport: Transport, outbox: Outbox, status: Status) -> None:
        self.transport, self._outbox, self._status = transport, outbox, status
        self._news, self._finishing = threading.Event(), threading.Event()
        self._deadline = float("inf")
        self._thread = threading.Thread(target=self._run, name=transport.name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._news.set()

    def finish_by(self, deadline: float) -> None:
        """Sends what it still can. The rest stays in the outbox for the next start."""
        self._deadline = deadline
        self._finishing.set()
        self._news.set()

    def join(self) -> None:
        self._thread.join(max(self._deadline - time.monotonic(), 0) + 0.5)

    def _run(self) -> None:
        delay = FIRST_RETRY_S
        while time.monotonic() < self._deadline:
            last_chance = self._finishing.is_set()
            self._news.clear()
            try:
                sent = self._send_oldest()
            except Exception as error:  # whatever it was, the messages must not stop for good
                self._status.report(self.transport.name, _describe(error))
                if last_chance:
                    break
                self._finishing.wait(delay)
                delay = min(2 * delay, LONGEST_RETRY_S)
                continue
            delay = FIRST_RETRY_S
            self._status.report(self.transport.name, None)
            if not sent and last_chance:
                break
            if not sent:
                self._news.wait(IDLE_S)
        self.transport.close()

    def _send_oldest(self) -> bool:
        self.transport.tend()
        parcel = self._outbox.oldest(self.transport.name)
        if parcel is None:
            return False
        try:
            message = msgspec.json.decode(parcel.body, type=Message)
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._status.notice(self.transport.name, "a damaged message could not be sent")
        else:
            self.transport.send(message)
        self._outbox.delivered(parcel)
        return True


def _describe(error: Exception) -> str:
    # A library's own message may quote an address with its password.
    cause = error if isinstance(error, DeliveryError) else f"failed with {type(error).__name__}"
    return f"{cause}; messages wait, and it is tried again"
