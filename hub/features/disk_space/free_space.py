"""Room on the disk that holds the hub's state."""

import shutil

from hub.core.home import Home

LOW_BYTES = 100_000_000


def free_bytes(home: Home) -> int:
    return shutil.disk_usage(home.root).free


def low_space(home: Home) -> str | None:
    """A warning, if the disk is nearly full."""
    free = free_bytes(home)
    if free >= LOW_BYTES:
        return None
    return (
        f"The disk that holds {home.root} has {free // 1_000_000} MB left. When it is full, the "
        "hub takes no new messages. Free some space, or lower media.maxMb."
    )
