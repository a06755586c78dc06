"""Messages that wait for a broker or a webhook: on disk, oldest first, until each is taken."""

import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from edge_lpr.status import Status
from edge_lpr.store.database import (
    DamagedStoreError,
    StoreError,
    open_database,
    scrub,
    set_aside,
    store_errors,
    transaction,
)

FILE_NAME = "outbox.db"
MAX_MESSAGES = 250_000  # for each destination: about 100,000 visits
MAX_IN_MEMORY = 20_000  # while the disk takes none
RETRY_DISK_S = 5.0

MIGRATIONS = (
    (
        """CREATE TABLE messages (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            destination TEXT NOT NULL,
            visit_id TEXT NOT NULL,
            plate TEXT NOT NULL,
            captured REAL NOT NULL,
            body BLOB NOT NULL
        )""",
        "CREATE INDEX messages_in_order ON messages (destination, seq)",
    ),
)
_FIELDS = "destination, visit_id, plate, captured, body"


class Parcel(NamedTuple):
    destination: str
    visit_id: str
    plate: str
    captured: float  # Unix seconds
    body: bytes
    seq: int | None = None  # its place on disk


class Outbox:
    """For any thread. A failing disk is reported, and messages wait in memory meanwhile."""

    def __init__(self, data_dir: Path, status: Status, limit: int = MAX_MESSAGES) -> None:
        self._path, self._status, self._limit = data_dir / FILE_NAME, status, limit
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._unsaved: deque[Parcel] = deque()
        self._taken: dict[str, int] = {}  # the last delivered, in case it could not be deleted
        self._at_most: dict[str, int] = {}  # so that rows are counted only near the limit
        self._dropped = 0
        self._retry_at = 0.0
        self._closed = False

    def put(self, parcels: Sequence[Parcel]) -> None:
        with self._lock:
            self._unsaved.extend(parcels)
            self._save()
            while len(self._unsaved) > MAX_IN_MEMORY:
                self._unsaved.popleft()
                self._count_dropped(1)

    def oldest(self, destination: str) -> Parcel | None:
        with self._lock:
            self._save()
            with suppress(StoreError), self._database() as database:
                row = database.execute(
                    f"SELECT {_FIELDS}, seq FROM messages WHERE destination = ? AND seq > ? "
                    "ORDER BY seq LIMIT 1",
                    (destination, self._taken.get(destination, 0)),
                ).fetchone()
                if row:
                    return Parcel(*row)
            return next((each for each in self._unsaved if each.destination == destination), None)

    def delivered(self, parcel: Parcel) -> None:
        with self._lock:
            if parcel.seq is None:
                with suppress(ValueError):  # it has been saved since, and will go once more
                    self._unsaved.remove(parcel)
                return
            self._taken[parcel.destination] = parcel.seq
            with suppress(StoreError), self._database() as database:
                database.execute(
                    "DELETE FROM messages WHERE destination = ? AND seq <= ?",
                    (parcel.destination, parcel.seq),
                )
                if not self._unsaved:
                    self._status.report("outbox", None)

    def close(self) -> None:
        with self._lock:
            self._retry_at = 0.0
            self._save()
            self._disconnect()
            self._closed = True

    def _save(self) -> None:
        if not self._unsaved or time.monotonic() < self._retry_at:
            return
        self._retry_at = time.monotonic() + RETRY_DISK_S
        with suppress(StoreError), self._database() as database:
            with transaction(database):
                for parcel in self._unsaved:
                    self._make_room(database, parcel.destination)
                    database.execute(
                        f"INSERT INTO messages ({_FIELDS}) VALUES (?, ?, ?, ?, ?)", parcel[:-1]
                    )
            self._unsaved.clear()
            self._retry_at = 0.0
            self._status.report("outbox", None)

    def _make_room(self, database: sqlite3.Connection, destination: str) -> None:
        count = self._at_most.get(destination, self._limit)
        if count >= self._limit and (count := self._count(database, destination)) >= self._limit:
            excess = count - self._limit + max(self._limit // 100, 1)
            database.execute(
                "DELETE FROM messages WHERE seq IN "
                "(SELECT seq FROM messages WHERE destination = ? ORDER BY seq LIMIT ?)",
                (destination, excess),
            )
            self._count_dropped(excess)
            count -= excess
        self._at_most[destination] = count + 1

    def _count(self, database: sqlite3.Connection, destination: str) -> int:
        return database.execute(
            "SELECT count(*) FROM messages WHERE destination = ? AND seq > ?",
            (destination, self._taken.get(destination, 0)),
        ).fetchone()[0]

    def _count_dropped(self, count: int) -> None:
        self._dropped += count
        self._status.notice(
            "outbox", f"it was full, and dropped its {self._dropped} oldest messages"
        )

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("the outbox is closed")
        try:
            with store_errors(self._path):
                self._connection = self._connection or open_database(self._path, MIGRATIONS)
                yield self._connection
        except StoreError as error:
            self._status.report("outbox", f"{error}; new messages wait in memory")
            if isinstance(error, DamagedStoreError):
                self._start_afresh()
            raise

    def _start_afresh(self) -> None:
        self._disconnect()
        kept = set_aside(self._path)
        self._status.notice("outbox file", f"it was damaged, and is kept as {kept.name}")
        self._taken.clear()
        self._at_most.clear()
        self._retry_at = 0.0

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def forget_visits(data_dir: Path, visit_ids: Iterable[str]) -> int:
    """Each of these erases messages, also beside a running service, and says how many."""
    wanted = json.dumps(list(visit_ids))
    return _forget(data_dir, "visit_id IN (SELECT value FROM json_each(?))", wanted)


def forget_plate(data_dir: Path, text: str) -> int:
    return _forget(data_dir, "visit_id IN (SELECT visit_id FROM messages WHERE plate = ?)", text)


def forget_older_than(data_dir: Path, unix_time: float) -> int:
    return _forget(data_dir, "captured < ?", unix_time, routine=True)


def _forget(data_dir: Path, condition: str, value: str | float, routine: bool = False) -> int:
    path = data_dir / FILE_NAME
    with store_errors(path):
        if not path.exists():
            return 0
        with closing(open_database(path, MIGRATIONS)) as database:
            erased = database.execute(f"DELETE FROM messages WHERE {condition}", (value,)).rowcount
            if erased or not routine:  # delivered messages leave traces too
                scrub(database)
    return erased
