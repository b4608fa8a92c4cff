"""Starts and stops the servers in `mcp.servers` as the config changes."""

import asyncio
import importlib
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from hub.core.config.settings import Settings
from hub.core.dispatch.tool_registry import ToolRegistry
from hub.core.status import Health
from hub.core.tasks import Tasks
from hub.features.mcp.config import McpKeys, McpServer
from tools.protocols import Media

if TYPE_CHECKING:
    from hub.features.mcp.imported_tools import ImportedServer

# Counted from a server's start, so that one that never answers holds nothing up for long.
_CALL_WAITS = 30
_LISTING_WAITS = 5


@dataclass
class _Running:
    config: McpServer
    task: asyncio.Task[None]
    server: "ImportedServer | None" = None
    loaded: asyncio.Event = field(default_factory=asyncio.Event)
    began: float = field(default_factory=time.monotonic)


class Servers:
    def __init__(
        self, settings: Settings, registry: ToolRegistry, media: Media, tasks: Tasks, logs: Path
    ) -> None:
        self._settings = settings
        self._registry = registry
        self._media = media
        self._tasks = tasks
        self._logs = logs
        self._running: dict[str, _Running] = {}

    def follow_config(self) -> None:
        wanted = {
            n: s for n, s in McpKeys.of(self._settings.current).mcp.servers.items() if s.enabled
        }
        for name, running in list(self._running.items()):
            if wanted.get(name) != running.config:
                # Now rather than when it has shut down: a stricter `ask` must hold at once.
                if running.server:
                    running.server.withdraw()
                self._running.pop(name).task.cancel()
        for name in wanted.keys() - self._running.keys():
            task = self._tasks.spawn(self._run(name, wanted[name]), f"MCP server {name}")
            self._running[name] = _Running(wanted[name], task)

    async def wait_for_start(self, tool: str | None) -> None:
        """Gives starting servers a moment before their tool is called, or all are listed."""
        for name, running in list(self._running.items()):
            if tool is None or tool.startswith(f"{name}__"):
                patience = _CALL_WAITS if tool else _LISTING_WAITS
                if (left := running.began + patience - time.monotonic()) > 0:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(left):
                            await running.loaded.wait()
                            if running.server:
                                await running.server.connection.first_attempt()

    def health(self) -> Iterator[Health]:
        for name, running in sorted(self._running.items()):
            server = running.server
            if server and not server.connection.problem:
                yield Health(f"MCP {name}", True, f"{len(server.tool_names)} tools")
            else:
                problem = server.connection.problem if server else "it is starting"
                yield Health(f"MCP {name}", False, f"not connected: {problem}")

    async def _run(self, name: str, config: McpServer) -> None:
        await asyncio.to_thread(importlib.import_module, "hub.features.mcp.imported_tools")
        from hub.features.mcp.imported_tools import ImportedServer

        log_file = self._logs / f"mcp-{name}.log"
        server = ImportedServer(name, config, log_file, self._registry, self._media)
        self._running[name].server = server
        self._running[name].loaded.set()
        await server.connection.run()
