"""Where notes live in a workspace, and which of them changed."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hub.features.workspace.prompt_files import CURATED

PRIVATE = "memory"
SHARED = "shared-notes"

_FEW_FILES = 300
"""Up to here, looking at every file costs about a millisecond and works on any file system."""
_TRUST_SECONDS = 300
"""Network drives send no change events, so silence is only believed for this long."""

Stamp = tuple[int, int, int]


def is_shared(path: str) -> bool:
    return path.startswith(f"{SHARED}/")


class NoteFolder:
    """Symbolic links are never followed: one could lead from the shared notes to any file."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._stamps: dict[str, Stamp] = {}
        self._watch: _Watch | None = None

    def stamps(self) -> dict[str, Stamp]:
        """Every note by its path in the workspace. The same object while nothing has changed."""
        changed = self._watch.changed_files() if self._watch else None
        if changed is None:
            found = self._look_at_all()
        elif changed:
            found = dict(self._stamps)
            for path in changed:
                found.pop(path, None)
                found.update(self._look_at(path))
        else:
            return self._stamps
        if found != self._stamps:
            self._stamps = found
        return self._stamps

    def close(self) -> None:
        if self._watch:
            self._watch.close()
            self._watch = None

    def _look_at_all(self) -> dict[str, Stamp]:
        self.close()
        if len(self._stamps) <= _FEW_FILES:
            found = dict(self._look_in(""))
            if len(found) <= _FEW_FILES:
                return found
        self._watch = _Watch()
        return dict(self._look_in(""))

    def _look_in(self, prefix: str) -> Iterator[tuple[str, Stamp]]:
        folder = self._workspace / prefix
        if self._watch:
            self._watch.add(folder, prefix)
        try:
            names = os.listdir(folder)  # noqa: PTH208 - a Path for each file doubles the time
        except OSError:
            return
        for name in names:
            if _may_hold_notes(prefix, name):
                yield from self._look_at(prefix + name)

    def _look_at(self, path: str) -> Iterator[tuple[str, Stamp]]:
        try:
            found = os.lstat(f"{self._workspace}/{path}")
        except OSError:
            return
        if stat.S_ISDIR(found.st_mode):
            yield from self._look_in(f"{path}/")
        elif stat.S_ISREG(found.st_mode) and path.lower().endswith(".md"):
            yield path, (found.st_mtime_ns, found.st_ctime_ns, found.st_size)


def _may_hold_notes(prefix: str, name: str) -> bool:
    if not prefix:
        return name in (PRIVATE, SHARED, *CURATED)
    # A name in a legacy encoding could be neither stored nor shown.
    return not name.startswith(".") and name.encode(errors="replace").decode() == name


class _Watch:
    """Linux queues an event before a write returns, so an empty queue proves nothing changed."""

    def __init__(self) -> None:
        self._until = time.monotonic() + _TRUST_SECONDS
        self._prefixes: dict[int, str] = {}
        self._queue = None
        if sys.platform == "linux":
            from inotify_simple import INotify, flags

            self._mask = flags.CREATE | flags.DELETE | flags.MODIFY | flags.ATTRIB
            self._mask |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
            self._is_folder = flags.ISDIR
            with suppress(OSError):  # With the user's quota spent, every search looks instead.
                self._queue = INotify()

    def add(self, folder: Path, prefix: str) -> None:
        if self._queue:
            try:
                self._prefixes[self._queue.add_watch(folder, self._mask)] = prefix
            except OSError:
                self.close()

    def changed_files(self) -> set[str] | None:
        """None when that cannot be known: a folder changed, or events were lost."""
        if not self._queue or time.monotonic() > self._until:
            return None
        changed = set()
        for event in self._queue.read(timeout=0):
            if not event.name:
                return None
            prefix = self._prefixes[event.wd]
            if _may_hold_notes(prefix, event.name):
                if event.mask & self._is_folder:
                    return None
                changed.add(prefix + event.name)
        return changed

    def close(self) -> None:
        if self._queue:
            self._queue.close()
            self._queue = None
