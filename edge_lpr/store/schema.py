"""The visit log's tables, and one row of it."""

from pathlib import Path
from typing import Any, NamedTuple

from msgspec import json

from edge_lpr.clock import iso_time
from edge_lpr.store.database import Migrations
from edge_lpr.types import Box, Direction, EventKind, Visit

LOG_FILE = "visits.db"

MIGRATIONS: Migrations = (
    (
        """CREATE TABLE visits (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- the order, whatever the clock said
            id TEXT NOT NULL UNIQUE,
            text TEXT NOT NULL,
            original_text TEXT,                     -- what was read, once someone corrects it
            confidence REAL NOT NULL,
            first_seen REAL NOT NULL,               -- Unix seconds
            last_seen REAL NOT NULL,
            clock_synced INTEGER NOT NULL,
            direction TEXT,
            frames INTEGER NOT NULL,
            engine TEXT NOT NULL,
            standing INTEGER NOT NULL,
            live INTEGER NOT NULL,
            ended INTEGER NOT NULL,
            place TEXT NOT NULL,                    -- JSON: the last box, then the frame's size
            snapshot_bytes INTEGER,                 -- NULL when there is no picture
            snapshot_box TEXT,                      -- JSON
            notes TEXT,                             -- JSON object
            unsent TEXT,                            -- an event that the outputs may have missed
            run_time REAL NOT NULL                  -- see RunClock
        )""",
        "CREATE INDEX by_text ON visits (text)",
        "CREATE INDEX by_time ON visits (first_seen)",
        "CREATE INDEX corrected ON visits (original_text) WHERE original_text IS NOT NULL",
        "CREATE INDEX unfinished ON visits (seq) WHERE NOT ended OR unsent IS NOT NULL",
        "CREATE INDEX pictured ON visits (seq, snapshot_bytes) WHERE snapshot_bytes IS NOT NULL",
        "CREATE TABLE run_clock (seconds REAL NOT NULL, boot TEXT, uptime REAL)",
        "INSERT INTO run_clock VALUES (0, NULL, NULL)",
    ),
)


class Record(NamedTuple):
    """A stored visit."""

    seq: int
    id: str
    text: str
    original_text: str | None
    confidence: float
    first_seen: float
    last_seen: float
    clock_synced: int
    direction: Direction | None
    frames: int
    engine: str
    standing: int
    live: int
    ended: int
    place: str
    snapshot_box: str | None
    notes: str | None
    unsent: EventKind | None
    snapshot_path: str | None

    @property
    def snapshot(self) -> Path | None:
        return Path(self.snapshot_path) if self.snapshot_path else None

    @property
    def box(self) -> Box | None:
        """The plate in the snapshot."""
        return Box(*json.decode(self.snapshot_box)) if self.snapshot_box else None

    def as_visit(self) -> Visit:
        """The visit as the tracker last knew it, without any correction."""
        *box, width, height = json.decode(self.place)
        return Visit(
            id=self.id,
            text=self.original_text or self.text,
            confidence=self.confidence,
            first_seen=self.first_seen,
            last_seen=self.last_seen,
            box=Box(*box),
            frame_size=(width, height),
            direction=self.direction,
            frames=self.frames,
            engine=self.engine,
            standing=bool(self.standing),
            live=bool(self.live),
            clock_synced=bool(self.clock_synced),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "original_text": self.original_text,
            "confidence": round(self.confidence, 4),
            "first_seen": iso_time(self.first_seen),
            "last_seen": iso_time(self.last_seen),
            "clock_synced": bool(self.clock_synced),
            "direction": self.direction,
            "frames": self.frames,
            "engine": self.engine,
            "ended": bool(self.ended),
            "snapshot": self.snapshot_path,
            "box": self.box,
            "notes": json.decode(self.notes) if self.notes else {},
        }
