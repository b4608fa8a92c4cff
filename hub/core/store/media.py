"""Photos, uploads and long output, kept within a size and an age."""

import asyncio
import mimetypes
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from hub.core.config.settings import Settings
from hub.core.store.database import StorageError
from hub.core.store.retention import RetentionClock
from tools.contract import File

# The built-in table only, so that names do not depend on the machine's registry.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("image/webp", ".webp")
# A file this young may not have been delivered yet.
_GRACE_SECONDS = 60


def guess_mime(name: str) -> str:
    return _TYPES.guess_type(name)[0] or "application/octet-stream"


class MediaStore:
    def __init__(self, folder: Path, settings: Settings, retention: RetentionClock) -> None:
        self.folder = folder
        self._retention = retention
        self._settings = settings
        self._unswept = 0

    def reserve(self, mime: str, name: str = "") -> File:
        suffix = Path(name).suffix.lower()
        if not re.fullmatch(r"\.[a-z0-9]{1,8}", suffix):
            suffix = _TYPES.guess_extension(mime.partition(";")[0]) or ".bin"
        path = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(8)}{suffix}"
        return File(path=path, mime=mime, name=name or path.name)

    async def save(self, data: bytes, mime: str, name: str = "") -> File:
        file = self.reserve(mime, name)
        try:
            await asyncio.to_thread(file.path.write_bytes, data)
        except OSError as error:
            file.path.unlink(missing_ok=True)
            raise StorageError(
                f"The hub cannot write to {self.folder}: {error.strerror}. Free some space."
            ) from error
        self._unswept += len(data)
        if self._unswept > self._settings.current.media.max_mb * 1e6 / 20:
            await self.sweep()
        return file

    def find(self, name: str) -> Path | None:
        path = self.folder / name
        return path if re.fullmatch(r"\w[\w.-]{0,200}", name) and path.is_file() else None

    async def sweep(self) -> None:
        """Keep the newest files that fit, and none that is too old."""
        self._unswept = 0
        limits = self._settings.current.media
        max_age = limits.keep_days * 86400 + time.time() - self._retention.now()
        await asyncio.to_thread(self._sweep, limits.max_mb * 1e6, max_age)

    def _sweep(self, room: float, max_age: float) -> None:
        files = []
        for path in self.folder.iterdir():
            with suppress(OSError):
                stat = path.stat()
                files.append((time.time() - stat.st_mtime, stat.st_size, path))
        for age, size, path in sorted(files):
            if age > max_age or (size > room and age > _GRACE_SECONDS):
                with suppress(OSError):
                    path.unlink()
            elif size <= room:
                room -= size
