"""The pictures of visits: one JPEG each, named by the visit's id."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge_lpr.store.files import create_private_file, make_private_folder, write_durably

_RESERVE_BYTES = 64 * 2**20


class Snapshots:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir.absolute() / "snapshots"
        self._incoming = self.folder / "incoming"

    def path(self, visit_id: str) -> Path:
        return self.folder / visit_id[:2] / f"{visit_id}.jpg"

    @contextmanager
    def changing(self, visit_id: str) -> Iterator[None]:
        """Marks a picture as unfinished until the row that names it is safe too."""
        marker = self._incoming / visit_id
        with suppress(OSError):  # `write` will fail for the same cause, and report it
            make_private_folder(self.folder)
            make_private_folder(self._incoming)
            os.close(create_private_file(marker))
        yield
        with suppress(OSError):
            marker.unlink()

    def write(self, visit_id: str, jpeg: bytes) -> None:
        """When this returns, the picture survives a power cut. If it fails, the old one stays."""
        disk = shutil.disk_usage(self.folder)
        if disk.free - len(jpeg) < min(_RESERVE_BYTES, disk.total // 5):
            # The last of the disk goes to rows, which are a thousand times smaller.
            raise OSError(errno.ENOSPC, "the disk is nearly full")
        path = self.path(visit_id)
        make_private_folder(path.parent)
        write_durably(path, jpeg, self._draft(visit_id))

    def delete(self, visit_id: str) -> None:
        self.path(visit_id).unlink(missing_ok=True)
        self.finish(visit_id)

    def unfinished(self) -> set[str]:
        """The visits whose picture was being written when a process died."""
        return {path.stem for path in self._incoming.glob("*")}

    def finish(self, visit_id: str) -> None:
        self._draft(visit_id).unlink(missing_ok=True)
        (self._incoming / visit_id).unlink(missing_ok=True)

    def _draft(self, visit_id: str) -> Path:
        return self._incoming / f"{visit_id}.draft"
