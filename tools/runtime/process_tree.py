"""Ends a command together with everything that it started."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from tools.runtime.environment import JOB_MARK

GRACE_SECONDS = 2.0
"""Between the request to end and the kill."""


def session_lives(leader: int) -> bool:
    """Whether anything still runs in the session that a command began."""
    if sys.platform == "win32":
        return False
    import psutil

    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def kill_tree(mark: str, remove: Sequence[str] = (), leader: int | None = None) -> None:
    """Ends the leader's descendants, its session, and whatever carries the mark."""
    import psutil

    def members() -> set[psutil.Process]:
        found: set[psutil.Process] = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if process not in found and belongs(process):
                    found |= {process, *process.children(recursive=True)}
        return set(filter(alive, found))

    def belongs(process: psutil.Process) -> bool:
        if sys.platform != "win32" and leader and os.getsid(process.pid) == leader:
            return True
        return process.pid == leader or process.environ().get(JOB_MARK) == mark

    def alive(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    tree = members()
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(alive, tree)) and time.monotonic() < deadline:
        time.sleep(0.02)
    for _ in range(10):  # Again, for what they started meanwhile.
        tree = {*filter(alive, tree), *members()}
        if not tree:
            break
        for process in tree:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)
    if remove:
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(remove, capture_output=True, timeout=30, check=False)
