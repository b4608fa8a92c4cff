"""Following a local session: its turns as they run, and the messages queued for it."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from hub.core.agent.events import TurnEnded, TurnEvent, TurnPaused
from hub.core.bus.events import Events
from hub.core.store.database import StorageError
from hub.core.store.outbox import Outbox, OutboxItem, Queued
from tools.caller import LOCAL

Happening = TurnEvent | OutboxItem | None
"""None only says that nothing has happened for a while."""
_QUIET_SECONDS = 15
# A reader that has fallen this far behind is gone; its messages stay queued.
_MOST_UNREAD = 20_000


class SessionStream:
    def __init__(self, outbox: Outbox, closing: asyncio.Event) -> None:
        self.unread: asyncio.Queue[Happening] = asyncio.Queue()
        self._outbox = outbox
        self._closing = closing

    async def everything(self) -> AsyncIterator[Happening]:
        """A message counts as delivered once the reader comes back for what follows it."""
        while not self._closing.is_set() and self.unread.qsize() < _MOST_UNREAD:
            try:
                async with asyncio.timeout(_QUIET_SECONDS):
                    happening = await self.unread.get()
            except TimeoutError:
                yield None
                continue
            yield happening
            if isinstance(happening, OutboxItem):
                # On a full disk the stream goes on, and the next reader gets the message again.
                with suppress(StorageError):
                    self._outbox.settle(happening.id, "delivered")

    async def until_answered(self, turn: int) -> AsyncIterator[Happening]:
        """One turn's events, then those of a turn that it resumes, and any notices meanwhile."""
        async for happening in self.everything():
            if isinstance(happening, TurnEvent) and happening.turn != turn:
                continue
            yield happening
            if isinstance(happening, TurnEnded) and happening.ending.resumes:
                turn = happening.ending.resumes
            elif isinstance(happening, TurnEnded | TurnPaused):
                return


@contextmanager
def follow(
    events: Events, outbox: Outbox, closing: asyncio.Event, session: str
) -> Iterator[SessionStream]:
    stream = SessionStream(outbox, closing)

    def heard(event: TurnEvent | Queued) -> None:
        if isinstance(event, TurnEvent):
            if event.caller.session == session:
                stream.unread.put_nowait(event)
        elif (address := event.parcel.message.address).channel == LOCAL and address.chat == session:
            stream.unread.put_nowait(event.parcel)

    for parcel in outbox.queued(LOCAL, session):
        stream.unread.put_nowait(parcel)
    undo = [events.subscribe(TurnEvent, heard), events.subscribe(Queued, heard)]
    waking = asyncio.create_task(closing.wait())
    waking.add_done_callback(lambda _: stream.unread.put_nowait(None))
    try:
        yield stream
    finally:
        waking.cancel()
        for unsubscribe in undo:
            unsubscribe()
