"""Files and folders that only the service's user and group can read."""

import os
from pathlib import Path

FILE_MODE, FOLDER_MODE = 0o640, 0o750


def make_private_folder(folder: Path) -> None:
    """A folder that is already there keeps its mode."""
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(FOLDER_MODE, exist_ok=True)
    sync_folder(folder.parent)


def create_private_file(path: Path) -> int:
    """A descriptor for a new file. Under sudo, the file goes to the owner of its folder."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, FILE_MODE)
    if os.geteuid() == 0 and (folder := path.parent.stat()).st_uid != 0:
        os.fchown(descriptor, folder.st_uid, folder.st_gid)
    return descriptor


def sync_folder(folder: Path) -> None:
    """Makes a folder's list of names survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
