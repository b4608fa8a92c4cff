"""The open views of each canvas, and the updates on their way to them."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from hub.features.canvas.links import Link

# A viewer this far behind is cut off; it reconnects and is sent the whole state.
MAX_BACKLOG = 100

Update = dict[str, object]
Viewer = asyncio.Queue[Update | None]
"""None means that the stream should end."""


class Viewers:
    def __init__(self) -> None:
        self._by_canvas: dict[str, dict[Viewer, Link]] = {}

    def count(self, canvas: str) -> int:
        return len(self._by_canvas.get(canvas, ()))

    @contextmanager
    def watch(self, link: Link) -> Iterator[Viewer]:
        viewer: Viewer = asyncio.Queue()
        viewers = self._by_canvas.setdefault(link.canvas, {})
        viewers[viewer] = link
        try:
            yield viewer
        finally:
            del viewers[viewer]
            if not viewers:
                del self._by_canvas[link.canvas]

    def broadcast(self, canvas: str, update: Update) -> None:
        for viewer in self._by_canvas.get(canvas, ()):
            if viewer.qsize() <= MAX_BACKLOG:
                viewer.put_nowait(update if viewer.qsize() < MAX_BACKLOG else None)

    def cut_off(self, link: Link) -> None:
        for viewer, watched in self._by_canvas.get(link.canvas, {}).items():
            if watched.token == link.token:
                viewer.put_nowait({"ended": True})
                viewer.put_nowait(None)

    def close(self) -> None:
        for viewers in self._by_canvas.values():
            for viewer in viewers:
                viewer.put_nowait(None)
