"""Sharing the event loop while a large text goes through several steps."""

import asyncio

_LARGE = 100_000
# `sleep(0)` is one round of the loop, and answering a request takes several.
_PAUSE_SECONDS = 0.003


async def let_others_run(size: int) -> None:
    """Pauses between two steps on this many characters or bytes, if those take noticeable time."""
    if size > _LARGE:
        await asyncio.sleep(_PAUSE_SECONDS)
