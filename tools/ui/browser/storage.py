"""What a profile keeps on disk, and who may have it open."""

import json
import socket
from pathlib import Path
from typing import Any

from node_client.atomic_files import write_private
from tools.contract import ToolError

FORMAT = 1


def write_record(path: Path, content: dict[str, Any]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(path, json.dumps({"format": FORMAT, **content}).encode())


def read_record(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ToolError(f"{path} is damaged or from a newer nodehub. Restore it or delete it.")
    return content


class ProfileFolder:
    def __init__(self, root: Path, name: str) -> None:
        from filelock import FileLock

        self.name = name
        self.path = root / "profiles" / name
        self.data = self.path / "data"
        self.downloads = self.path / "downloads"
        self._cookies = self.path / "cookies.json"
        self._lock = FileLock(self.path / "lock", thread_local=False)

    def claim(self) -> None:
        from filelock import Timeout

        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        busy = ToolError(
            f'The profile "{self.name}" is open in another window or program. '
            "Close that, or use another profile.",
            "profile_busy",
        )
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise busy from None
        if self._open_in_chromium():
            self.release()
            raise busy
        # Chromium never clears a lock from another host name, as after a container is recreated.
        for leftover in self.data.glob("Singleton*"):
            leftover.unlink()

    def release(self) -> None:
        self._lock.release()

    def cookies(self) -> list[Any]:
        return list(read_record(self._cookies).get("cookies", []))

    def save_cookies(self, cookies: list[Any]) -> None:
        """Chromium drops session cookies when it closes, and recent ones when it crashes."""
        write_record(self._cookies, {"cookies": cookies})

    def _open_in_chromium(self) -> bool:
        import psutil

        try:
            host, _, pid = str((self.data / "SingletonLock").readlink()).rpartition("-")
            command = " ".join(psutil.Process(int(pid)).cmdline())
        except (OSError, ValueError, psutil.Error):
            return False
        return host == socket.gethostname() and str(self.data) in command
