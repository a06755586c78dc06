"""Searching and correcting the visit log. It is safe to use beside the running service."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from edge_lpr.store.database import open_database, store_errors, transaction
from edge_lpr.store.query import Query
from edge_lpr.store.schema import LOG_FILE, MIGRATIONS, Record
from edge_lpr.store.snapshots import Snapshots
from edge_lpr.text import normalise_plate

# Rows are fetched in short reads: a long one, say into a pager, would let the WAL grow for ever.
_BATCH = 500
_LAST = 2**63 - 1
_ALL: tuple[str, list[str | float]] = ("SELECT seq FROM visits", [])
_SELECT = (
    f"SELECT {', '.join(Record._fields[:-1])}, CASE WHEN snapshot_bytes IS NOT NULL "
    "THEN ? || '/' || substr(id, 1, 2) || '/' || id || '.jpg' END FROM visits"
)


class VisitLog:
    """For one thread at a time."""

    def __init__(self, data_dir: Path, *, write: bool = False) -> None:
        self.data_dir = data_dir
        self.path = data_dir / LOG_FILE
        self.snapshots = Snapshots(data_dir)
        self.connection = open_database(self.path, MIGRATIONS, write=write)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def get(self, visit_id: str) -> Record | None:
        return next(iter(self.select("WHERE id = ?", visit_id)), None)

    def newest(self, query: Query, limit: int, before: int | None = None) -> list[Record]:
        """Newest first. For the next page, pass the last record's `seq` as `before`."""
        sql, values = query.matching_rows() or _ALL
        page = f"SELECT seq FROM ({sql}) WHERE seq < ? ORDER BY seq DESC LIMIT ?"
        edge = _LAST if before is None else before
        return self.select(f"WHERE seq IN ({page}) ORDER BY seq DESC", *values, edge, limit)

    def start_of_newest(self, query: Query, count: int) -> int:
        """The `seq` after which the newest `count` matches come; 0 if that is all of them."""
        if not count:
            return 0
        sql, values = query.matching_rows() or _ALL
        edge = f"SELECT seq FROM ({sql}) ORDER BY seq DESC LIMIT 1 OFFSET ?"
        with store_errors(self.path):
            return (self.connection.execute(edge, (*values, count)).fetchone() or [0])[0]

    def oldest_first(self, query: Query, after: int = 0, up_to: int = _LAST) -> Iterator[Record]:
        """Streams every match whose `seq` is in the range."""
        matching = query.matching_rows()
        if matching is None:
            rest = "WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
            while batch := self.select(rest, after, up_to, _BATCH):
                yield from batch
                after = batch[-1].seq
            return
        sql = f"SELECT seq FROM ({matching[0]}) WHERE seq > ? AND seq <= ? ORDER BY seq"
        with store_errors(self.path):
            found = self.connection.execute(sql, (*matching[1], after, up_to))
            numbers = array("q", (seq for (seq,) in found))
        for start in range(0, len(numbers), _BATCH):
            yield from self._numbered(numbers[start : start + _BATCH])

    def last_seq(self) -> int:
        """The highest `seq` ever given. It falls only if the file is replaced."""
        with store_errors(self.path):
            found = self.connection.execute("SELECT max(seq) FROM sqlite_sequence")
            return found.fetchone()[0] or 0

    def correct(self, visit_id: str, typed: str) -> Record | None:
        """Puts a misread right, and keeps what was read. None if there is no such visit."""
        with store_errors(self.path):
            self.connection.execute(
                "UPDATE visits SET original_text = coalesce(original_text, text), text = ? "
                "WHERE id = ?",
                (normalise_plate(typed), visit_id),
            )
        return self.get(visit_id)

    def delete_pictures(self, visit_ids: Sequence[str]) -> None:
        """The rows let go first, so that none ever names a missing file."""
        with store_errors(self.path):
            with transaction(self.connection):
                self.connection.executemany(
                    "UPDATE visits SET snapshot_bytes = NULL, snapshot_box = NULL WHERE id = ?",
                    zip(visit_ids),
                )
            for visit_id in visit_ids:
                self.snapshots.delete(visit_id)

    def select(self, clauses: str, *values: object) -> list[Record]:
        with store_errors(self.path):
            rows = self.connection.execute(
                f"{_SELECT} {clauses}", (str(self.snapshots.folder), *values)
            )
            return list(map(Record._make, rows))

    def _numbered(self, numbers: Sequence[int]) -> list[Record]:
        return self.select(f"WHERE seq IN ({','.join('?' * len(numbers))}) ORDER BY seq", *numbers)
