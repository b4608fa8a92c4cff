"""Wires the features together, and starts and stops them in order."""

import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.resources import files
from pathlib import Path

from hub.core.api import setup as api
from hub.core.home import Home
from hub.core.hub import Hub
from hub.features.automation import setup as automation
from hub.features.canvas import setup as canvas
from hub.features.channels import setup as channels
from hub.features.control_page import setup as control_page
from hub.features.home_assistant import setup as home_assistant
from hub.features.maintenance import setup as maintenance
from hub.features.mcp import setup as mcp
from hub.features.memory import setup as memory
from hub.features.nodes import setup as nodes
from hub.features.operations import setup as operations
from hub.features.phone import setup as phone
from hub.features.runtime import setup as runtime
from hub.features.sessions import setup as sessions
from hub.features.workers import setup as workers
from hub.features.workspace import setup as workspace
from node_client.atomic_files import write_private

# Each may `need` what an earlier one provided.
FEATURES = (
    *(maintenance, api, nodes, phone, runtime, canvas, workers, workspace, memory, sessions, mcp),
    *(channels, home_assistant, automation, operations, control_page),
)


@asynccontextmanager
async def running(
    home: Home, config_file: Path | None = None, on_created: Callable[[Hub], None] | None = None
) -> AsyncIterator[Hub]:
    first_start = not home.database.exists()
    home.create()
    async with AsyncExitStack() as stack:
        stack.enter_context(home.locked())
        if config_file is None and not home.config.exists():
            write_private(home.config, (files("hub.core.config") / "template.json5").read_bytes())
        hub = Hub(home, config_file or home.config, first_start=first_start)
        stack.callback(hub.db.close)
        stack.push_async_callback(hub.client.close)
        stack.push_async_callback(hub.tasks.close)
        if on_created:
            on_created(hub)

        gateway = hub.settings.current.gateway
        host = gateway.host if gateway.http.allow_lan else "127.0.0.1"
        await stack.enter_async_context(hub.http.listen(host, gateway.port))
        for feature in FEATURES:
            await stack.enter_async_context(feature.setup(hub))

        stack.push_async_callback(_wind_down, hub)
        hub.approval_service.start()
        hub.agent.start()
        hub.http.open()
        contact = {"pid": os.getpid(), "port": gateway.port, "token": hub.http.local_token}
        write_private(home.running, json.dumps(contact).encode())
        stack.callback(home.running.unlink, missing_ok=True)
        yield hub


async def _wind_down(hub: Hub) -> None:
    """Turns stop before the features that their tools need; the next start takes them up."""
    hub.http.close()
    hub.dispatcher.closing = True
    await hub.agent.close()
