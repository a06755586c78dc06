"""The service's side of the visit log."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path

from edge_lpr.store.database import DamagedStoreError, store_errors, transaction
from edge_lpr.store.run_clock import RunClock
from edge_lpr.store.schema import Record
from edge_lpr.store.visit_log import VisitLog
from edge_lpr.types import EventKind, Snapshot, Visit

_CHECKED_BYTES = 32 * 2**20  # checking a larger file would hold up the first visits after a boot

_INSERT = """
    INSERT INTO visits (id, text, confidence, first_seen, last_seen, clock_synced, direction,
        frames, engine, standing, live, ended, place, unsent, notes, run_time)
    VALUES (:id, :text, :confidence, :first_seen, :last_seen, :clock_synced, :direction,
        :frames, :engine, :standing, :live, :ended, :place, :unsent, :notes, :run_time)"""
_UPDATE = """
    UPDATE visits SET text = iif(original_text IS NULL, :text, text),
        original_text = iif(original_text IS NULL, NULL, :text), confidence = :confidence,
        first_seen = :first_seen, last_seen = :last_seen, clock_synced = :clock_synced,
        direction = :direction, frames = :frames, ended = :ended, place = :place,
        unsent = :unsent, notes = :notes, run_time = :run_time
    WHERE id = :id"""


class VisitWriter(VisitLog):
    """Only the holder of the data folder's lock may open this."""

    def __init__(self, data_dir: Path) -> None:
        super().__init__(data_dir, write=True)
        self.picture_problem: str | None = None
        try:
            with store_errors(self.path):
                self._check()
                self.run_clock = RunClock(self.connection)
                self.snapshot_bytes = self._count_snapshot_bytes()
                self._settle_unfinished_pictures()
        except BaseException:
            self.close()
            raise

    def unfinished(self) -> list[Record]:
        """Visits that were still open, or not yet announced, when the service last stopped."""
        return self.select("WHERE NOT ended OR unsent IS NOT NULL ORDER BY seq")

    def save(
        self,
        visit: Visit,
        snapshot: Snapshot | None = None,
        *,
        new: bool,
        ended: bool = False,
        unsent: EventKind | None = None,
        notes: dict[str, str] | None = None,
    ) -> bool:
        """False if the visit has been forgotten since it was first saved. It stays forgotten."""
        values = {name: getattr(visit, name) for name in Visit.__slots__} | {
            "place": json.dumps([*map(int, visit.box), *visit.frame_size]),
            "confidence": float(visit.confidence),
            "ended": ended,
            "unsent": unsent,
            "notes": json.dumps(notes) if notes else None,
            "run_time": self.run_clock.now(),
        }
        marked = self.snapshots.changing(visit.id) if snapshot else nullcontext()
        with store_errors(self.path), marked, transaction(self.connection):
            if not self.connection.execute(_UPDATE, values).rowcount:
                if not new:
                    return False
                self.connection.execute(_INSERT, values)
            if snapshot:
                self._attach(visit.id, snapshot)
            self.run_clock.save()
        return True

    def mark_sent(self, visit_id: str) -> None:
        with store_errors(self.path):
            # Not worth a sync of the card: if a power cut loses it, an event is sent twice.
            self.connection.execute("PRAGMA synchronous = NORMAL")
            try:
                self.connection.execute("UPDATE visits SET unsent = NULL WHERE id = ?", (visit_id,))
            finally:
                self.connection.execute("PRAGMA synchronous = FULL")

    def keep_to_quota(self, quota_bytes: float) -> bool:
        """Deletes the oldest pictures, never rows, if there are too many. True if it did."""
        if self.snapshot_bytes <= quota_bytes:
            return False
        with store_errors(self.path):
            self.snapshot_bytes = self._count_snapshot_bytes()  # `forget` may have made room
            if self.snapshot_bytes <= quota_bytes:
                return False
            # A little extra goes, so that this is not needed again at every visit.
            excess, oldest = self.snapshot_bytes - 0.98 * quota_bytes, []
            for visit_id, size in self.connection.execute(
                "SELECT id, snapshot_bytes FROM visits WHERE snapshot_bytes IS NOT NULL "
                "ORDER BY seq"
            ):
                oldest.append(visit_id)
                if (excess := excess - size) <= 0:
                    break
            self.delete_pictures(oldest)
            self.snapshot_bytes = self._count_snapshot_bytes()
        return True

    def _attach(self, visit_id: str, snapshot: Snapshot) -> None:
        try:
            self.snapshots.write(visit_id, snapshot.jpeg)
        except OSError as error:
            self.picture_problem = f"pictures are not being saved: {error.strerror}"
            return
        self.picture_problem = None
        self.snapshot_bytes += len(snapshot.jpeg)
        self.connection.execute(
            "UPDATE visits SET snapshot_bytes = ?, snapshot_box = ? WHERE id = ?",
            (len(snapshot.jpeg), json.dumps([*map(int, snapshot.box)]), visit_id),
        )

    def _settle_unfinished_pictures(self) -> None:
        for visit_id in self.snapshots.unfinished():
            record = self.get(visit_id)
            if record is None or record.snapshot is None:
                self.snapshots.delete(visit_id)
                continue
            with suppress(FileNotFoundError):
                # If a better picture replaced the one that the row describes, its box is unknown.
                self.connection.execute(
                    "UPDATE visits SET snapshot_bytes = :size, snapshot_box = NULL "
                    "WHERE id = :id AND snapshot_bytes != :size",
                    {"size": record.snapshot.stat().st_size, "id": visit_id},
                )
            self.snapshots.finish(visit_id)

    def _check(self) -> None:
        if self.path.stat().st_size <= _CHECKED_BYTES:
            (verdict,) = self.connection.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise DamagedStoreError(f"{self.path} is damaged", self.path)

    def _count_snapshot_bytes(self) -> float:
        sql = "SELECT total(snapshot_bytes) FROM visits WHERE snapshot_bytes IS NOT NULL"
        return self.connection.execute(sql).fetchone()[0]
