"""How every SQLite file here is opened: durable, private, versioned, and leaving no traces."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from edge_lpr.errors import EdgeLprError
from edge_lpr.store.files import create_private_file, make_private_folder

# Step N holds the statements that take a file from version N to N + 1. Only ever append.
Migrations = Sequence[Sequence[str]]

BUSY_TIMEOUT_S = 10.0


class StoreError(EdgeLprError):
    """A data file that cannot be read or written."""


class DamagedStoreError(StoreError):
    """A data file whose content is corrupt."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path


class NewerStoreError(StoreError):
    """A data file from a later release."""


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    """Turns SQLite's and the file system's errors into one that names the file."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedStoreError(f"{path} is damaged: {error}", path) from error
        raise StoreError(f"{path}: {error}{_advice(path)}") from error
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}{_advice(path)}") from error


def open_database(path: Path, migrations: Migrations, *, write: bool = True) -> sqlite3.Connection:
    """A connection in autocommit mode, for one thread at a time; see `transaction`.

    With `write=False` nothing is created, and a file that is not there reads as an empty one.
    """
    with store_errors(path):
        connection = _connect_to_write(path) if write else _connect_to_read(path)
        try:
            if write:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute("PRAGMA synchronous = FULL")
                connection.execute("PRAGMA secure_delete = ON")
            elif _version(connection) == 0:
                connection.close()
                connection = _connect(":memory:")
            _migrate(connection, migrations, path)
        except BaseException:
            connection.close()
            raise
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def scrub(connection: sqlite3.Connection) -> None:
    """Call after deleting personal data. It rewrites the file, so call it seldom.

    Secure delete misses the copies that moving rows between pages leaves, and those in the WAL.
    """
    connection.execute("VACUUM")
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise StoreError("another program holds the database open, so traces remain: try again")


def set_aside(path: Path) -> Path:
    """Renames a damaged, closed database together with its WAL, and gives the new name."""
    kept = path.with_name(f"{path.stem}.damaged-{time.time_ns()}{path.suffix}")
    with store_errors(path):
        for ending in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").rename(f"{kept}{ending}")
    return kept


def damaged_copies(path: Path) -> list[Path]:
    """The files that `set_aside` has kept."""
    return sorted(path.parent.glob(f"{path.stem}.damaged-*{path.suffix}"))


def _connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(
        target, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=True
    )


def _connect_to_write(path: Path) -> sqlite3.Connection:
    make_private_folder(path.parent)
    with suppress(FileExistsError):  # SQLite gives its WAL the mode and owner of this file
        os.close(create_private_file(path))
    return _connect(f"{path.absolute().as_uri()}?mode=rw")


def _connect_to_read(path: Path) -> sqlite3.Connection:
    if not path.exists():
        return _connect(":memory:")
    uri, may_write = path.absolute().as_uri(), os.access(path, os.W_OK)
    if may_write and not _disk_is_full(path):
        return _connect(f"{uri}?mode=rw")  # so that it tidies its WAL away
    # A member of the group, or anyone on a full disk, cannot make a WAL or its index.
    wal = Path(f"{path}-wal")
    is_in_use = wal.exists() and (wal.stat().st_size or not may_write)
    return _connect(f"{uri}?mode=ro&{'readonly_shm' if is_in_use else 'immutable'}=1")


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _migrate(connection: sqlite3.Connection, migrations: Migrations, path: Path) -> None:
    if _version(connection) == len(migrations):
        return
    with transaction(connection):
        version = _version(connection)  # again, now that no one else can change it
        if version > len(migrations):
            raise NewerStoreError(f"{path} is from a later release of edge-lpr: upgrade to use it")
        for step in migrations[version:]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


def _disk_is_full(path: Path) -> bool:
    return shutil.disk_usage(path.parent).free < 2**18


def _advice(path: Path) -> str:
    with suppress(OSError):
        if _disk_is_full(path):
            return " (the disk is full)"
        if os.statvfs(path.parent).f_flag & os.ST_RDONLY:
            return " (the disk is read-only)"
        if not os.access(path.parent, os.W_OK):
            return " (try sudo)"
    return ""
