"""Opens a client for one MCP server. Importing this loads the SDK, which takes a second."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from hub.features.mcp.config import McpServer

MAX_TOOLS = 500


class _Watched:
    """A read stream that says when it ends; the SDK only tells whoever calls next."""

    def __init__(self, stream: Any, ended: Callable[[], None]) -> None:
        self._stream = stream
        self._ended = ended

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> "_Watched":
        return self

    async def __anext__(self) -> Any:
        try:
            return await anext(self._stream)
        except StopAsyncIteration:
            self._ended()
            raise

    async def __aenter__(self) -> "_Watched":
        return self

    async def __aexit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def connect(
    server: McpServer, log: Path, *, changed: Callable[[], None], ended: Callable[[], None]
) -> AsyncIterator[Client]:
    """`changed` is called when the server's tools change, and `ended` when it goes away."""

    async def notice(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            changed()

    client = Client(_streams(server, log, ended), message_handler=notice, cache=None)
    async with client, AsyncExitStack() as stack:
        tools = client.server_capabilities.tools
        if client.session.discover_result and tools and tools.list_changed:
            # Newer servers send changes only to those who ask. They arrive through `notice`.
            await stack.enter_async_context(client.listen(tools_list_changed=True))
        yield client


async def list_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(MAX_TOOLS if client.server_capabilities.tools else 0):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        cursor = page.next_cursor
        if not cursor or len(tools) >= MAX_TOOLS:
            break
    return tools[:MAX_TOOLS]


@asynccontextmanager
async def _streams(server: McpServer, log: Path, ended: Callable[[], None]) -> AsyncIterator[Any]:
    async with AsyncExitStack() as stack:
        if server.command:
            program = StdioServerParameters(
                command=server.command, args=list(server.args), env=server.env, cwd=server.cwd
            )
            log.parent.mkdir(parents=True, exist_ok=True)
            errors = stack.enter_context(await asyncio.to_thread(log.open, "w"))
            transport = stdio_client(program, errlog=errors)
        elif server.transport == "sse":
            transport = sse_client(str(server.url), server.headers, sse_read_timeout=86_400)
        else:
            http = await asyncio.to_thread(
                httpx2.AsyncClient,
                headers=server.headers,
                timeout=httpx2.Timeout(30, read=None),
                event_hooks={"response": [_require_login]},
            )
            await stack.enter_async_context(http)
            transport = streamable_http_client(str(server.url), http_client=http)
        reader, writer = await stack.enter_async_context(transport)
        yield _Watched(reader, ended), writer


async def _require_login(response: httpx2.Response) -> None:
    if response.status_code == 401:
        raise PermissionError("it answered HTTP 401; put its token in 'headers'")
