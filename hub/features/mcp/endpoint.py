"""The `/mcp` route. The SDK is loaded by the first request that has a valid token."""

import asyncio
import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hub.core.api.responses import MAX_BODY, ApiError, read_bytes
from hub.core.api.server import Http, same_secret
from hub.core.config.settings import Settings
from hub.core.tasks import Tasks
from hub.features.mcp.config import McpKeys
from node_client.json_values import ValueCounter

if TYPE_CHECKING:
    from mcp.server import Server


class _Handover(Response):
    """Leaves the request to the SDK."""

    def __init__(self, app: ASGIApp, body: bytes) -> None:
        self._app = app
        self._unread = [body]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Both ways it is always JSON, so a script or `nodehub mcp` need not say so.
        headers = MutableHeaders(scope=scope)
        headers["accept"] = headers["content-type"] = "application/json"

        async def body_first() -> Message:
            if self._unread:
                return {"type": "http.request", "body": self._unread.pop()}
            return await receive()

        await self._app(scope, body_first, send)


class McpEndpoint:
    def __init__(
        self, http: Http, settings: Settings, tasks: Tasks, make_server: Callable[[], "Server[Any]"]
    ) -> None:
        self._http = http
        self._settings = settings
        self._tasks = tasks
        self._make_server = make_server
        self._app: asyncio.Future[ASGIApp] | None = None

    def install(self) -> None:
        # Public, because mcp.serve.token must open this route and no other.
        for method in ("POST", "GET", "DELETE"):
            self._http.route(method, "/mcp", self._handle, who="public")

    async def _handle(self, request: Request) -> Response:
        self._settings.refresh()
        serve = McpKeys.of(self._settings.current).mcp.serve
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and same_secret(token.strip(), serve.token or "")):
            self._http.authenticate(request, owner=True)
        if request.method != "POST":
            raise ApiError(405, "invalid_request_error", "This MCP server takes POST only.")
        body = await read_bytes(request, MAX_BODY, ValueCounter())
        if self._app is None:
            self._app = asyncio.get_running_loop().create_future()
            self._tasks.spawn(self._serve(self._app))
        return _Handover(await asyncio.shield(self._app), body)

    async def _serve(self, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            await asyncio.to_thread(importlib.import_module, "hub.features.mcp.tool_server")
            from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

            # Stateless, so that a client outlives a restart of the hub.
            manager = StreamableHTTPSessionManager(
                self._make_server(),
                stateless=True,
                json_response=True,
                max_request_body_size=MAX_BODY,
            )
            async with manager.run():
                ready.set_result(manager.handle_request)
                await asyncio.Event().wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)
            raise
        finally:
            self._app = None
