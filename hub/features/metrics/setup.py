"""Adds /metrics."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from hub.core.hub import Hub
from hub.features.disk_space.free_space import free_bytes
from hub.features.metrics.prometheus import Counts, Metric, Samples, exposition
from hub.features.nodes.service import Nodes


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    counts = Counts(hub.events, lambda name: hub.tools.get(name) is not None)

    async def metrics(_: Request) -> Response:
        text = await asyncio.to_thread(exposition, [*counts.figures(), *_gauges(hub)])
        return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")

    hub.http.route("GET", "/metrics", metrics)
    yield


def _gauges(hub: Hub) -> Iterator[Metric]:
    gauge = partial(Metric, "gauge")
    online = Counter(node.online for node in hub.need(Nodes).all())
    nodes: Samples = {("online",): online[True], ("offline",): online[False]}
    sql = "SELECT channel, count(*) FROM outbox WHERE state = 'queued' GROUP BY channel"
    queued: Samples = {(channel,): count for channel, count in hub.db.all(sql)}
    open_turns = hub.db.all("SELECT count(*) FROM turns WHERE state != 'ended'")[0][0]
    parts: dict[tuple[str, ...], float] = {}
    for part in hub.status.report():
        parts[part.name,] = min(parts.get((part.name,), 1), part.ok)
    yield gauge("nodes", "Paired nodes.", ("state",), nodes)
    yield gauge("messages_queued", "Messages not yet delivered.", ("channel",), queued)
    yield gauge("turns_open", "Turns queued, running or waiting.", (), {(): open_turns})
    yield gauge("approvals_pending", "Requests that wait.", (), {(): len(hub.approvals.pending())})
    yield gauge("tasks", "Tasks on the event loop.", (), {(): len(asyncio.all_tasks())})
    yield gauge("part_ok", "Whether a part of the hub works.", ("part",), parts)
    yield gauge("disk_free_bytes", "Room for the hub's state.", (), {(): free_bytes(hub.home)})
