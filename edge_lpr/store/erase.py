"""Removes every trace of visits: for one plate, or once they are too old."""

import json
import mmap
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from edge_lpr.store import outbox
from edge_lpr.store.database import damaged_copies, scrub, store_errors
from edge_lpr.store.query import Query
from edge_lpr.store.schema import LOG_FILE
from edge_lpr.store.visit_log import VisitLog
from edge_lpr.store.writer import VisitWriter

_BATCH = 5000


def forget(data_dir: Path, plate: str) -> int:
    """Erases the visits that were read as, or corrected to, a plate, and says how many."""
    visit_ids: list[str] = []
    with store_errors(data_dir):
        has_log = (data_dir / LOG_FILE).exists()
    if has_log:
        with VisitLog(data_dir, write=True) as log:
            visit_ids = [record.id for record in log.oldest_first(Query(plate))]
            _erase(log, visit_ids)
            with store_errors(log.path):
                scrub(log.connection)  # even with no rows: an earlier try may have been cut short
    outbox.forget_plate(data_dir, plate)
    return len(visit_ids)


def damaged_files_naming(data_dir: Path, plate: str) -> list[Path]:
    """Damaged files cannot be edited, so the user has to choose between them and the plate."""
    with store_errors(data_dir):
        files = (path for path in data_dir.glob("*.damaged-*") if path.is_file())
        return sorted(path for path in files if _holds(path, plate.encode()))


def expire(log: VisitWriter, max_age_s: float, *, trust_wall_clock: bool) -> int:
    """Erases the ended visits that are certainly too old, and says how many."""
    run_limit = log.run_clock.now() - max_age_s
    wall_limit = time.time() - max_age_s if trust_wall_clock else None
    too_old = (
        "SELECT id FROM visits WHERE ended AND (run_time < ? OR clock_synced AND last_seen < ?) "
        f"LIMIT {_BATCH}"
    )
    count = 0
    with store_errors(log.path):
        while batch := log.connection.execute(too_old, (run_limit, wall_limit)).fetchall():
            _erase(log, [visit_id for (visit_id,) in batch])
            count += len(batch)
        if count:
            scrub(log.connection)
        if run_limit > 0:  # they were set aside before this log was made
            _delete_damaged_copies(log.path)
        if wall_limit is not None:
            # Messages about visits that could not be saved. Those of kept rows stay, however dated.
            (oldest,) = log.connection.execute("SELECT min(first_seen) FROM visits").fetchone()
            outbox.forget_older_than(log.data_dir, min(wall_limit, oldest or wall_limit))
    return count


def _erase(log: VisitLog, visit_ids: Sequence[str]) -> None:
    """The rows go last, so that an erasure that is cut short can be finished."""
    if not visit_ids:
        return
    log.delete_pictures(visit_ids)
    outbox.forget_visits(log.data_dir, visit_ids)
    with store_errors(log.path):
        log.connection.execute(
            "DELETE FROM visits WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(visit_ids),),
        )
        for visit_id in visit_ids:  # the service may just have saved a better picture
            log.snapshots.delete(visit_id)


def _delete_damaged_copies(path: Path) -> None:
    for copy in damaged_copies(path):
        shutil.rmtree(copy.with_suffix(".snapshots"), ignore_errors=True)
        for ending in ("-wal", "-shm", ""):
            Path(f"{copy}{ending}").unlink(missing_ok=True)


def _holds(path: Path, content: bytes) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        return mapped.find(content) >= 0
