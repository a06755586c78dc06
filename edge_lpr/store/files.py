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
    if owner := _owner_under_sudo(folder):
        os.chown(folder, *owner, follow_symlinks=False)
    sync_folder(folder.parent)


def create_private_file(path: Path) -> int:
    """A descriptor for a new file."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, FILE_MODE)
    if owner := _owner_under_sudo(path):
        os.fchown(descriptor, *owner)
    return descriptor


def write_durably(path: Path, content: bytes, draft: Path) -> None:
    """Whatever fails, and whenever the power does, the file is whole: the old one or the new."""
    draft.unlink(missing_ok=True)
    try:
        with os.fdopen(create_private_file(draft), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def _owner_under_sudo(path: Path) -> tuple[int, int] | None:
    """What root makes in the service's folder has to stay writable by the service."""
    folder = path.parent.stat()
    return (folder.st_uid, folder.st_gid) if os.geteuid() == 0 and folder.st_uid != 0 else None


def sync_folder(folder: Path) -> None:
    """Makes a folder's list of names survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
