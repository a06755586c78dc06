"""Keeps the log through a full disk or a damaged file: reports it, waits, and catches up."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from edge_lpr.clock import ClockWatch
from edge_lpr.config import StoreConfig
from edge_lpr.status import Status
from edge_lpr.store.database import DamagedStoreError, StoreError, set_aside, store_errors
from edge_lpr.store.erase import expire
from edge_lpr.store.schema import LOG_FILE, Record
from edge_lpr.store.snapshots import Snapshots
from edge_lpr.store.writer import VisitWriter
from edge_lpr.types import EventKind, Snapshot, Visit

log = logging.getLogger(__name__)

RETRY_S = 5.0
MAX_WAITING = 10_000  # visits held in memory while the log cannot be written
_WAITING_PICTURES = 100
_DAY_S = 86400


@dataclass(slots=True)
class _Entry:
    """A visit that is open, or not yet on disk as it should be."""

    visit: Visit | None = None  # None while only a note has come
    snapshot: Snapshot | None = None
    ended: bool = False
    unsent: EventKind | None = None
    notes: dict[str, str] = field(default_factory=dict)
    has_row: bool = False
    has_picture: bool = False
    forgotten: bool = False


class Keeper:
    """Never raises for a fault of the disk. For one thread at a time."""

    def __init__(self, data_dir: Path, settings: StoreConfig, status: Status) -> None:
        self._data_dir, self._settings, self._status = data_dir, settings, status
        self._writer: VisitWriter | None = None
        self._entries: dict[str, _Entry] = {}
        self._waiting: dict[str, None] = {}  # ids, in order
        self._retry_at = self._expire_at = 0.0
        self._clock = ClockWatch()

    @property
    def unsaved(self) -> int:
        return len(self._waiting)

    def open(self) -> list[Record]:
        """The visits that the last run left open or unannounced."""
        records: list[Record] = []
        with self._surviving():
            records = self._opened().unfinished()
        for record in records:
            entry = _Entry(record.as_visit(), _snapshot_of(record), bool(record.ended))
            entry.notes = record.as_json()["notes"]
            entry.has_row = entry.has_picture = True
            self._entries[record.id] = entry
        return records

    def close(self) -> None:
        self._retry_at = 0.0
        self._catch_up()
        if self._writer:
            with self._surviving(), store_errors(self._writer.path):
                self._writer.run_clock.save()
        self._close_writer()

    def snapshot(self, visit_id: str) -> Snapshot | None:
        entry = self._entries.get(visit_id)
        return entry.snapshot if entry else None

    def save(self, visit: Visit, kind: EventKind | None, snapshot: Snapshot | None) -> bool:
        """False if the user has had this visit forgotten while it was still open."""
        entry = self._entries.setdefault(visit.id, _Entry())
        entry.visit, entry.ended, entry.unsent = visit, kind == "ended", kind
        if snapshot:
            entry.snapshot, entry.has_picture = snapshot, False
        if not entry.forgotten:
            self._waiting[visit.id] = None
            self._catch_up()
        return not entry.forgotten

    def sent(self, visit_id: str) -> None:
        """The outputs have the visit's last event."""
        entry = self._entries[visit_id]
        entry.unsent = None
        if visit_id in self._waiting:
            self._limit_waiting(entry)
            return
        with self._surviving():
            if not entry.forgotten:
                self._opened().mark_sent(visit_id)
        if entry.ended and visit_id not in self._waiting:
            del self._entries[visit_id]

    def note(self, visit_id: str, key: str, text: str) -> None:
        entry = self._entries.setdefault(visit_id, _Entry())  # the gate may be ahead of its visit
        entry.notes[key] = text
        if entry.visit and not entry.forgotten:
            self._waiting[visit_id] = None
            self._catch_up()

    def tend(self) -> None:
        """Call about once a second. With nothing to do, it writes nothing."""
        self._catch_up()
        if self._settings.retention_days is not None:
            self._expire(self._settings.retention_days * _DAY_S)

    def _catch_up(self) -> None:
        for _ in range(2):  # a damaged file is replaced at once
            if time.monotonic() < self._retry_at or (self._writer and not self._waiting):
                return
            with self._surviving():
                writer = self._opened()
                for visit_id in list(self._waiting):
                    self._write(writer, self._entries[visit_id])
                self._status.report("store", None)
                self._keep_to_quota(writer)

    def _write(self, writer: VisitWriter, entry: _Entry) -> None:
        assert entry.visit
        picture = entry.snapshot if self._settings.snapshots and not entry.has_picture else None
        entry.forgotten = not writer.save(
            entry.visit,
            picture,
            new=not entry.has_row,
            ended=entry.ended,
            unsent=entry.unsent,
            notes=entry.notes,
        )
        entry.has_row = True
        if picture:
            entry.has_picture = writer.picture_problem is None
            self._status.report("snapshots", writer.picture_problem)
        del self._waiting[entry.visit.id]
        if entry.ended and entry.unsent is None:
            del self._entries[entry.visit.id]

    def _limit_waiting(self, newest: _Entry) -> None:
        if newest.ended and len(self._waiting) > _WAITING_PICTURES:
            newest.snapshot = None
        if newest.ended and newest.visit and len(self._waiting) > MAX_WAITING:
            del self._waiting[newest.visit.id], self._entries[newest.visit.id]
            self._status.notice("store", f"visits were lost: over {MAX_WAITING} were waiting")

    def _keep_to_quota(self, writer: VisitWriter) -> None:
        quota_mb = self._settings.snapshot_quota_mb
        if writer.keep_to_quota(quota_mb * 1e6):
            message = f"at their quota of {quota_mb:g} MB, so the oldest are being deleted"
            self._status.notice("snapshots", message)

    def _expire(self, max_age_s: float) -> None:
        trusted_before, now = self._clock.is_trusted, time.monotonic()
        self._clock.check()
        has_just_synced = self._clock.is_trusted and not trusted_before
        if (now < self._expire_at and not has_just_synced) or now < self._retry_at:
            return
        self._expire_at = now + min(max_age_s / 24, _DAY_S)  # erasing rewrites the file
        with self._surviving():
            count = expire(self._opened(), max_age_s, trust_wall_clock=self._clock.is_trusted)
            if count:
                log.info("retention: erased %d visits", count)

    def _opened(self) -> VisitWriter:
        if self._writer is None:
            self._writer = VisitWriter(self._data_dir)
        return self._writer

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self._close_writer()
            path = self._data_dir / LOG_FILE
            if isinstance(error, DamagedStoreError) and error.path == path:
                with suppress(StoreError):
                    self._start_afresh(path)
                    return
            self._retry_at = time.monotonic() + RETRY_S
            self._status.report("store", f"{error}; new visits wait in memory")

    def _start_afresh(self, path: Path) -> None:
        kept = set_aside(path)
        with suppress(OSError):  # the pictures stay with the rows that name them
            Snapshots(self._data_dir).folder.rename(kept.with_suffix(".snapshots"))
        self._status.notice("store", f"the log was damaged: it is kept as {kept}, and begun anew")
        for visit_id, entry in self._entries.items():
            entry.has_row = entry.has_picture = False
            if entry.visit and not entry.forgotten:
                self._waiting[visit_id] = None

    def _close_writer(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None


def _snapshot_of(record: Record) -> Snapshot | None:
    with suppress(OSError):
        if record.snapshot and record.box:
            return Snapshot(record.snapshot.read_bytes(), record.box)
    return None
