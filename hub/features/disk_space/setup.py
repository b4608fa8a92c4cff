"""Warns the owner when the disk is nearly full."""

import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress

from hub.core.hub import Hub
from hub.core.status import Health
from hub.core.store.database import StorageError
from hub.features.disk_space.free_space import low_space

log = logging.getLogger(__name__)
_DISK_CHECK_SECONDS = 300


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    def disk_health() -> Iterator[Health]:
        if warning := low_space(hub.home):
            yield Health("Disk", False, warning)

    def warn_of_low_space() -> None:
        if warning := low_space(hub.home):
            log.warning("%s", warning)
            with suppress(StorageError):
                hub.outbox.tell_owner(warning, key=f"disk:{time.strftime('%F')}")

    hub.status.add(disk_health)
    hub.tasks.every(_DISK_CHECK_SECONDS, warn_of_low_space)
    yield
