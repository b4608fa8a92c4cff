"""Waiting out a full disk, where giving up would lose a message or repeat one."""

import asyncio
from collections.abc import Callable

from hub.core.store.database import StorageError
from hub.core.tasks import Tasks

RETRY_SECONDS = 2


async def pause() -> None:
    await asyncio.sleep(RETRY_SECONDS)


async def when_there_is_room(write: Callable[[], None]) -> None:
    while True:
        try:
            return write()
        except StorageError:
            await pause()


def now_or_later(write: Callable[[], None], tasks: Tasks) -> None:
    try:
        write()
    except StorageError:
        tasks.spawn(when_there_is_room(write))
