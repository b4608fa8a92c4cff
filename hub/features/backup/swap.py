"""Replaces several files and folders, all or none."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hub.core.errors import HubError

PREFIX = ".restore-"


class Swap:
    """Everything is staged on its target's own disk, so each step is a rename and can be undone."""

    def __init__(self) -> None:
        self._stages: list[Path] = []
        self._moved: list[tuple[Path, Path]] = []

    def stage(self, parent: Path) -> Path:
        """A new folder in `parent`. What is to go in waits in its `new`."""
        parent.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(dir=parent, prefix=PREFIX))
        self._stages.append(stage)
        (stage / "new").mkdir()
        (stage / "old").mkdir()
        return stage

    def replace(self, stage: Path, target: Path, new: Path | None, kept_as: str) -> None:
        if os.path.lexists(target):
            self._rename(target, stage / "old" / kept_as)
        if new:
            self._rename(new, target)

    def undo(self) -> None:
        for source, target in reversed(self._moved):
            try:
                target.rename(source)
            except OSError as error:
                raise HubError(
                    f"The restore failed, and so did taking it back: {error}. What it had replaced "
                    f"is in {', '.join(str(stage / 'old') for stage in self._stages)}."
                ) from error
        for stage in self._stages:
            shutil.rmtree(stage, ignore_errors=True)

    def finish(self, keep_in: Path) -> list[Path]:
        """Returns the folders that hold what was replaced. What cannot be moved stays staged."""
        kept = []
        for stage in self._stages:
            try:
                for path in list((stage / "old").iterdir()):
                    keep_in.parent.mkdir(mode=0o700, exist_ok=True)
                    keep_in.mkdir(mode=0o700, exist_ok=True)
                    shutil.move(path, keep_in / path.name)
                    kept.append(keep_in)
            except OSError:
                kept.append(stage / "old")
            else:
                with suppress(OSError):
                    shutil.rmtree(stage)
        return list(dict.fromkeys(kept))

    def _rename(self, source: Path, target: Path) -> None:
        source.rename(target)
        self._moved.append((source, target))
