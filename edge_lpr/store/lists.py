"""The allow and watch lists: one file, apart from the log, that is only ever replaced whole.

Reading it needs no write and no lock, so the gate starts on a full disk.
"""

import fcntl
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec

from edge_lpr.errors import SettingError
from edge_lpr.store.database import DamagedStoreError, NewerStoreError, store_errors
from edge_lpr.store.files import create_private_file, make_private_folder, write_durably
from edge_lpr.store.list_dates import format_from, format_until
from edge_lpr.text import normalise_plate

FILE_NAME = "lists.json"
FORMAT_VERSION = 1
MAX_NOTE_LENGTH = 2000

Validity: TypeAlias = Literal["valid", "not yet valid", "expired"]


class ListName(StrEnum):
    allow = "allow"
    watch = "watch"


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    note: str = ""
    valid_from: float | None = None  # Unix seconds
    valid_until: float | None = None
    expired: bool = False  # once seen to be so, whatever the clock says later

    def validity(self, now: float) -> Validity:
        if self.expired or (self.valid_until is not None and now >= self.valid_until):
            return "expired"
        return "not yet valid" if self.valid_from is not None and now < self.valid_from else "valid"

    def as_json(self, plate: str, now: float) -> dict[str, Any]:
        return {
            "plate": plate,
            "note": self.note,
            "from": format_from(self.valid_from),
            "until": format_until(self.valid_until),
            "status": self.validity(now),
        }


class Change(NamedTuple):
    """None leaves a field as it is, and an infinite date removes the limit."""

    plate: str
    note: str | None = None
    valid_from: float | None = None
    valid_until: float | None = None


def checked_change(
    typed: str,
    note: str | None = None,
    valid_from: float | None = None,
    valid_until: float | None = None,
) -> Change:
    plate = normalise_plate(typed)
    if note and len(note) > MAX_NOTE_LENGTH:
        raise SettingError(f"the note for {plate} is over {MAX_NOTE_LENGTH} characters")
    _check_order(plate, valid_from, valid_until)
    return Change(plate, note, valid_from, valid_until)


class _Versioned(msgspec.Struct):
    version: int


class Lists(_Versioned):
    allow: dict[str, Entry] = {}
    watch: dict[str, Entry] = {}

    def __getitem__(self, name: ListName) -> dict[str, Entry]:
        return self.allow if name is ListName.allow else self.watch

    def apply(self, name: ListName, changes: Iterable[Change]) -> None:
        entries = self[name]
        for plate, note, valid_from, valid_until in changes:
            entry = entries.setdefault(plate, Entry())
            if note is not None:
                entry.note = note
            if valid_from is not None:
                entry.valid_from = _finite(valid_from)
            if valid_until is not None and _finite(valid_until) != entry.valid_until:
                entry.valid_until, entry.expired = _finite(valid_until), False
            _check_order(plate, entry.valid_from, entry.valid_until)

    def running_out(self) -> Iterator[tuple[float, Entry]]:
        """The entries that have an end and are not marked as past it, each with that end."""
        for entries in (self.allow, self.watch):
            for entry in entries.values():
                if entry.valid_until is not None and not entry.expired:
                    yield entry.valid_until, entry


def load_lists(data_dir: Path) -> Lists:
    path = data_dir / FILE_NAME
    with store_errors(path):
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return Lists(FORMAT_VERSION)
    try:
        if msgspec.json.decode(content, type=_Versioned).version > FORMAT_VERSION:
            raise NewerStoreError(f"{path} is from a later release of edge-lpr: upgrade to use it")
        return msgspec.json.decode(content, type=Lists)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedStoreError(
            f"{path} is damaged ({error}): move it away, and import the lists again"
        ) from None


@contextmanager
def editing_lists(data_dir: Path, now: float) -> Iterator[Lists]:
    """Saves every change made in the block or, after any error, none."""
    path = data_dir / FILE_NAME
    with store_errors(path), _locked(path.with_suffix(".lock")):
        lists = load_lists(data_dir)
        yield lists
        for end, entry in lists.running_out():
            entry.expired = now >= end
        write_durably(path, msgspec.json.encode(lists), path.with_suffix(".new"))


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    make_private_folder(path.parent)
    with suppress(FileExistsError):
        os.close(create_private_file(path))
    with path.open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _finite(seconds: float) -> float | None:
    return None if math.isinf(seconds) else seconds


def _check_order(plate: str, valid_from: float | None, valid_until: float | None) -> None:
    if valid_from is not None and valid_until is not None and valid_from >= valid_until:
        raise SettingError(f"the entry for {plate} would end before it starts")
