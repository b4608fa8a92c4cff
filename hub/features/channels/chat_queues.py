"""Work that is ordered within one chat, and never holds up another."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Hashable

from hub.core.tasks import Tasks

log = logging.getLogger(__name__)
Job = Callable[[], Awaitable[None]]


class ChatQueues:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._lanes: dict[Hashable, deque[Job]] = {}

    def add(self, lane: Hashable, job: Job) -> None:
        if lane not in self._lanes:
            self._lanes[lane] = deque()
            self._tasks.spawn(self._drain(lane))
        self._lanes[lane].append(job)

    async def _drain(self, lane: Hashable) -> None:
        jobs = self._lanes[lane]
        while jobs:
            try:
                await jobs.popleft()()
            except Exception:
                log.exception("Work for the chat %s failed", lane)
        del self._lanes[lane]
