"""Room for many nodes: each one on the embedded broker, and each phone, holds a socket."""

import sys
from contextlib import suppress

OPEN_FILES = 8192


def raise_file_limit() -> None:
    """The usual soft limit is 1,024 on Linux and 256 on macOS."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
