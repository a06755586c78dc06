"""The service's copy of the lists: look-ups never touch the disk."""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from edge_lpr.similar import spellings, within_one_edit
from edge_lpr.store.database import StoreError, store_errors
from edge_lpr.store.lists import (
    FILE_NAME,
    FORMAT_VERSION,
    Entry,
    ListName,
    Lists,
    Validity,
    editing_lists,
    load_lists,
)

SAVE_EXPIRY_EVERY_S = 60.0  # spares the SD card when many entries end one after another


class WatchHit(NamedTuple):
    plate: str  # as the list has it
    note: str
    near: bool


class LiveLists:
    """Any thread may look up and refresh."""

    def __init__(self, data_dir: Path, clock: Callable[[], float] = time.time) -> None:
        self._data_dir, self._clock = data_dir, clock
        self._lists = Lists(FORMAT_VERSION)
        self._loaded: tuple[int, ...] | None = None
        self._next_end = math.inf
        # The latest time at which an entry was seen to have ended, until the file says so too.
        self._unsaved_expiry = -math.inf
        self._next_save = -math.inf
        self._refreshing = threading.Lock()
        self.problem: str | None = None

    def find(self, name: ListName, text: str) -> tuple[Entry, Validity] | None:
        now = self._now()
        entry = self._lists[name].get(text)
        return None if entry is None else (entry, entry.validity(now))

    def watch_hits(self, text: str, near: bool) -> list[WatchHit]:
        """The exact hit comes first. O for 0 is always near enough: they are one glyph."""
        entries, now = self._lists.watch, self._now()
        if not entries:
            return []
        candidates = set(spellings(text))
        if near:
            candidates.update(*map(within_one_edit, spellings(text)[:16]))
        plates = sorted(filter(entries.__contains__, candidates), key=lambda p: (p != text, p))
        return [
            WatchHit(plate, entries[plate].note, near=plate != text)
            for plate in plates
            if entries[plate].validity(now) == "valid"
        ]

    def describe(self, text: str) -> list[dict[str, Any]]:
        """The entries for exactly this text, as `list show` prints them."""
        return [
            {"list": name.value, **found[0].as_json(text, self._now())}
            for name in ListName
            if (found := self.find(name, text))
        ]

    def refresh(self) -> None:
        """Reads the file if it has changed. If that fails, the copy stays and `problem` is set."""
        with self._refreshing:
            try:
                self._load_if_changed()
                self.problem = None
            except StoreError as error:
                self.problem = str(error)

    def save_expiry(self, *, urgently: bool = False) -> None:
        """Marks ended entries in the file, so that no later clock revives them."""
        self._now()
        seen = self._unsaved_expiry
        if seen == -math.inf or (time.monotonic() < self._next_save and not urgently):
            return
        self._next_save = time.monotonic() + SAVE_EXPIRY_EVERY_S
        with editing_lists(self._data_dir, seen):
            pass  # saving marks them
        with self._refreshing:
            self._load_if_changed()
            if self._unsaved_expiry < self._next_end:  # else another has ended meanwhile
                self._unsaved_expiry = -math.inf

    def _now(self) -> float:
        now = self._clock()
        if now >= self._next_end:
            self._unsaved_expiry = max(self._unsaved_expiry, now)
        return max(now, self._unsaved_expiry)

    def _load_if_changed(self) -> None:
        path = self._data_dir / FILE_NAME
        with store_errors(path):
            stat = path.stat() if path.exists() else None
        version = (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size) if stat else ()
        if version != self._loaded:
            lists = load_lists(self._data_dir)
            self._next_end = min((end for end, _ in lists.running_out()), default=math.inf)
            self._lists, self._loaded = lists, version
