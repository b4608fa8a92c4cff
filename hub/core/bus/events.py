"""Hub-side topics. They live in memory, so a broker outage stops only what is remote."""

import asyncio
import logging
from collections.abc import Callable
from inspect import iscoroutine
from typing import Any, TypeVar

from hub.core.tasks import Tasks

log = logging.getLogger(__name__)
E = TypeVar("E")


class Events:
    """An event's class is its topic; subscribing to a base class hears all its subclasses."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._handlers: dict[type, dict[object, Callable[[Any], object]]] = {}

    def subscribe(self, kind: type[E], handler: Callable[[E], object]) -> Callable[[], None]:
        """Returns its own undo. A plain handler runs at once, a coroutine as a task."""
        handlers, ticket = self._handlers.setdefault(kind, {}), object()
        handlers[ticket] = handler

        def undo() -> None:
            handlers.pop(ticket, None)

        return undo

    async def next(self, kind: type[E], wanted: Callable[[E], bool]) -> E:
        """Wait for one event."""
        found: asyncio.Future[E] = asyncio.get_running_loop().create_future()

        def check(event: E) -> None:
            if not found.done() and wanted(event):
                found.set_result(event)

        undo = self.subscribe(kind, check)
        try:
            return await found
        finally:
            undo()

    def publish(self, event: object) -> None:
        for kind in type(event).__mro__:
            for handler in tuple(self._handlers.get(kind, {}).values()):
                try:
                    if iscoroutine(work := handler(event)):
                        self._tasks.spawn(work)
                except Exception:
                    log.exception("A subscriber to %s failed", kind.__name__)
