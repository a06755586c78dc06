"""One service to a data folder. The kernel drops the lock when its holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_lpr.store.database import StoreError, store_errors
from edge_lpr.store.files import make_private_folder


@contextmanager
def sole_service(data_dir: Path) -> Iterator[None]:
    with store_errors(data_dir):
        make_private_folder(data_dir)
        # Locking the folder itself needs no write, so it works on a full or read-only disk.
        descriptor = os.open(data_dir, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not _try_lock(descriptor, fcntl.LOCK_EX):
            time.sleep(0.2)  # `service_is_running` holds it for an instant
            if not _try_lock(descriptor, fcntl.LOCK_EX):
                raise StoreError(
                    f"another edge-lpr is already running on {data_dir}: "
                    "stop it, or choose another --data-dir"
                )
        yield
    finally:
        os.close(descriptor)


def service_is_running(data_dir: Path) -> bool:
    try:
        descriptor = os.open(data_dir, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return False
    try:
        return not _try_lock(descriptor, fcntl.LOCK_SH)
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
