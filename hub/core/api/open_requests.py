"""Requests and streams that are under way, so that they end when their sender is signed out."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from starlette.responses import Response, StreamingResponse
from starlette.types import Send

from hub.core.api.responses import ApiError
from hub.core.bus.events import Events
from hub.core.policy.revocation import AccessEnded


class _SignedOut(ApiError):
    def __init__(self) -> None:
        super().__init__(401, "unauthorized", "You were signed out during this request.")


class OpenRequests:
    def __init__(self, events: Events) -> None:
        self._holders: dict[asyncio.Timeout, str] = {}
        events.subscribe(AccessEnded, self._end)

    async def serve(self, holder: str, handling: Awaitable[Response]) -> Response:
        async with self.held_by(holder):
            response = await handling
        if isinstance(response, StreamingResponse):
            return _Stream(response, self, holder)
        return response

    @asynccontextmanager
    async def held_by(self, holder: str) -> AsyncIterator[None]:
        """A timeout with no deadline is a block that can be cancelled from outside."""
        scope = asyncio.timeout(None)
        try:
            async with scope:
                self._holders[scope] = holder
                yield
        except TimeoutError:
            if scope.expired():
                raise _SignedOut from None
            raise
        finally:
            self._holders.pop(scope, None)

    def _end(self, ended: AccessEnded) -> None:
        for scope, holder in self._holders.items():
            if holder == ended.holder and not scope.expired():
                scope.reschedule(0)


class _Stream(StreamingResponse):
    def __init__(self, stream: StreamingResponse, requests: OpenRequests, holder: str) -> None:
        super().__init__(stream.body_iterator, stream.status_code, stream.headers)
        self.background = stream.background
        self._requests = requests
        self._holder = holder

    async def stream_response(self, send: Send) -> None:
        try:
            async with self._requests.held_by(self._holder):
                await super().stream_response(send)
        except _SignedOut:
            await send({"type": "http.response.body", "body": b"", "more_body": False})
