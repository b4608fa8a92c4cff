"""Adds /metrics, the node's download and the watch on free space."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from hub.core.api.responses import ApiError
from hub.core.hub import Hub
from hub.core.status import Health
from hub.core.store.database import StorageError
from hub.features.nodes.service import Nodes
from hub.features.operations.disk_space import free_bytes, low_space
from hub.features.operations.metrics import Counts, Metric, Samples, exposition

log = logging.getLogger(__name__)
_DISK_CHECK_SECONDS = 300


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    counts = Counts(hub.events, lambda name: hub.tools.get(name) is not None)

    async def metrics(_: Request) -> Response:
        text = await asyncio.to_thread(exposition, [*counts.figures(), *_gauges(hub)])
        return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")

    def disk_health() -> Iterator[Health]:
        if warning := low_space(hub.home):
            yield Health("Disk", False, warning)

    def warn_of_low_space() -> None:
        if warning := low_space(hub.home):
            log.warning("%s", warning)
            with suppress(StorageError):
                hub.outbox.tell_owner(warning, key=f"disk:{time.strftime('%F')}")

    hub.http.route("GET", "/metrics", metrics)
    hub.http.route("GET", "/download/{name}", _download, who="public")
    hub.status.add(disk_health)
    hub.tasks.every(_DISK_CHECK_SECONDS, warn_of_low_space)
    yield


async def _download(request: Request) -> Response:
    from hub.features.operations.node_package import wheel

    package = await asyncio.to_thread(wheel)
    if request.path_params["name"] != package.name:
        raise ApiError(404, "not_found", "Run `nodehub pair` for the current install line.")
    return Response(package.content, media_type="application/octet-stream")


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
