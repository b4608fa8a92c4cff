"""Reading request bodies and shaping replies, the same way on every route."""

import json
import logging
from collections.abc import AsyncIterator
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from hub.core.agent.turn_queue import QueueFull
from hub.core.config.loading import describe_problem
from hub.core.dispatch.approval_store import AlreadyDecided, UnknownApproval
from hub.core.errors import HubError
from hub.core.pacing import let_others_run
from hub.core.store.database import DatabaseDamaged, StorageError
from node_client.json_values import MAX_JSON_VALUES, ValueCounter
from tools.contract import ToolError

log = logging.getLogger(__name__)
MAX_BODY = 2 * 1024 * 1024
MAX_UPLOAD = 32 * 1024 * 1024
_STATUSES: dict[type, tuple[int, str]] = {
    UnknownApproval: (404, "not_found"),
    AlreadyDecided: (409, "already_decided"),
    QueueFull: (429, "rate_limited"),
    StorageError: (507, "storage_full"),
    DatabaseDamaged: (503, "storage_damaged"),
}


class ApiError(Exception):
    def __init__(self, status: int, kind: str, message: str, **more: object) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"type": kind, "message": message, **more}


class Body(BaseModel):
    """A JSON request. Keys that it does not know are ignored, as clients send extras."""

    model_config = ConfigDict(
        alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True
    )


B = TypeVar("B", bound=BaseModel)


async def read_bytes(
    request: Request, limit: int = MAX_BODY, values: ValueCounter | None = None
) -> bytes:
    too_large = ApiError(413, "too_large", f"The request is larger than {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
        if values:
            values.feed(chunk)
            if values.count > MAX_JSON_VALUES:
                problem = f"The request holds more than {MAX_JSON_VALUES:,} JSON values."
                raise ApiError(413, "too_large", problem)
    return bytes(body)


async def read_body(request: Request, shape: type[B], limit: int = MAX_BODY) -> B:
    body = (await read_bytes(request, limit, ValueCounter())).removeprefix(b"\xef\xbb\xbf")
    await let_others_run(len(body))
    try:
        parsed = shape.model_validate_json(body or b"{}")
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[:5]
        problems = "; ".join(describe_problem(problem)[:300] for problem in first)
        raise HubError(f"The request body is wrong: {problems}") from None
    await let_others_run(len(body))
    return parsed


def number(request: Request, name: str, default: int, most: int) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit()) or len(text) > 12:
        raise HubError(f"{name} must be a whole number, at most {most}.")
    return min(int(text), most)


def error_reply(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        kind = "not_found" if error.status_code == 404 else "invalid_request_error"
        error = ApiError(error.status_code, kind, error.detail)
    elif isinstance(error, HubError | ToolError):
        error = ApiError(*_STATUSES.get(type(error), (400, "invalid_request_error")), str(error))
    elif not isinstance(error, ApiError):
        log.error("A request failed", exc_info=error)
        error = ApiError(500, "internal", "Something went wrong; the hub's log says what.")
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}}.get(error.status)
    return JSONResponse({"ok": False, "error": error.body}, error.status, headers)


def event_stream(events: AsyncIterator[Any]) -> Response:
    """Server-sent events: each value as JSON, a string as it is, and None as a keep-alive."""

    async def lines() -> AsyncIterator[str]:
        async for event in events:
            if event is None:
                yield ":\n\n"
            else:
                yield f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines(), media_type="text/event-stream", headers=headers)
