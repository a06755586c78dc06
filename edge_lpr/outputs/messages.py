"""What is sent about a visit. docs/integrations.md describes each field."""

import time
import uuid
from collections.abc import Sequence
from typing import Any

import msgspec

from edge_lpr.clock import iso_time
from edge_lpr.outputs.settings import EventName
from edge_lpr.store.live_lists import WatchHit
from edge_lpr.types import Visit

FORMAT_VERSION = 1
LATE_AFTER_S = 10.0
_THIS_RUN = uuid.uuid4().hex  # monotonic times mean nothing to another process


class Message(msgspec.Struct, frozen=True):
    """As it waits in the outbox. Whether it is late is only known when it is sent."""

    fields: dict[str, Any]
    run: str
    happened: float | None  # on the monotonic clock of that run; None for an earlier run's event

    @property
    def late(self) -> bool:
        if self.run != _THIS_RUN or self.happened is None:
            return True
        return time.monotonic() - self.happened > LATE_AFTER_S

    def as_json(self) -> dict[str, Any]:
        late = self.late
        return {**self.fields, "late": late, "event_type": "late" if late else self.fields["event"]}


def compose(
    event: EventName,
    visit: Visit,
    *,
    unit_id: str,
    happened: float | None,
    allowed_note: str | None,
    watch_hits: Sequence[WatchHit],
    gate: str | None,
) -> Message:
    # The same again if the event is replayed after a kill, so that receivers can drop repeats.
    occasion = f"{visit.id} {event} {visit.frames if event == 'updated' else ''}"
    fields = {
        "version": FORMAT_VERSION,
        "message_id": str(uuid.uuid5(uuid.NAMESPACE_OID, occasion)),
        "event": event,
        "unit_id": unit_id,
        "id": visit.id,
        "text": visit.text,
        "confidence": round(visit.confidence, 4),
        "first_seen": iso_time(visit.first_seen),
        "last_seen": iso_time(visit.last_seen),
        "clock_synced": visit.clock_synced,
        "direction": visit.direction,
        "standing": visit.standing,
        "replayed": not visit.live,
        "box": list(visit.box),
        "frame_size": list(visit.frame_size),
        "allowed": allowed_note is not None,
        "note": allowed_note,
        "watch": [hit._asdict() for hit in watch_hits],
        "gate": gate,
    }
    return Message(fields, _THIS_RUN, happened)
