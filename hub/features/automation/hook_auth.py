"""Reads and authenticates a request to a hook."""

import asyncio
import hashlib
import hmac
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request

from hub.core.json_input import json_or_text, read_json
from node_client.json_values import MAX_JSON_VALUES, ValueCounter
from tools.automation.spec import Hook
from tools.automation.webhook import fingerprint

BODY_SECONDS = 30
MAX_KEY = 256
MAX_FIELDS = 10_000
_KEY_HEADERS = ("idempotency-key", "x-openclaw-idempotency-key", "x-github-delivery")
_SECRET_WORDS = ("auth", "token", "signature", "cookie", "secret", "key")


class Rejected(Exception):
    def __init__(self, status: int, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


def unauthorized() -> Rejected:
    """The same for a wrong secret as for an unknown name."""
    return Rejected(
        401,
        "Unknown hook or wrong secret. Send the hook's secret as 'Authorization: Bearer', or its"
        " signature as X-Hub-Signature-256. wake and agent take hooks.token.",
    )


def check_bearer(request: Request, expected_fingerprint: str | None) -> None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        token = request.headers.get("x-openclaw-token", "")
    given = fingerprint(token.strip())
    if not (expected_fingerprint and hmac.compare_digest(given, expected_fingerprint)):
        raise unauthorized()


def check_signature(request: Request, hook: Hook, body: bytes) -> None:
    digest = hmac.new((hook.secret or "").encode(), body, hashlib.sha256).hexdigest()
    given = request.headers.get("x-hub-signature-256", "").strip().lower()
    if not (hook.secret and hmac.compare_digest(given.encode(), f"sha256={digest}".encode())):
        raise unauthorized()


async def read_body(request: Request, limit: int, setting: str) -> bytes:
    too_large = Rejected(413, f"The body is larger than {limit} bytes ({setting}).")
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise Rejected(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    return _within_limits(bytes(body))


def _within_limits(body: bytes) -> bytes:
    values = ValueCounter()
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{")):
        values.feed(body)
    if values.count > MAX_JSON_VALUES:
        raise Rejected(413, f"The body holds more than {MAX_JSON_VALUES:,} JSON values.")
    return body


def json_body(body: bytes) -> Any:
    try:
        return read_json(body.decode("utf-8-sig"))
    except ValueError as error:
        raise Rejected(400, f"The body is not usable JSON in UTF-8: {error}.") from None


def event_of(request: Request, name: str, body: bytes) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    payload = json_body(body) if "json" in kind and body.strip() else json_or_text(body or b"{}")
    # curl labels everything as a form, so it counts as one only if it is not JSON.
    if "x-www-form-urlencoded" in kind and isinstance(payload, str) and "=" in payload:
        if payload.count("&") >= MAX_FIELDS:
            raise Rejected(413, f"The form has more than {MAX_FIELDS:,} fields.")
        payload = dict(parse_qsl(payload, keep_blank_values=True))
        if list(payload) == ["payload"]:  # How GitHub and Slack send JSON in a form.
            payload = json_or_text(_within_limits(payload["payload"].encode()))
    headers = {
        header: value
        for header, value in request.headers.items()
        if not any(word in header for word in _SECRET_WORDS)
    }
    return {
        "path": name,
        "payload": payload,
        "headers": headers,
        "query": dict(request.query_params),
    }


def idempotency_key(request: Request, in_body: str | None = None) -> str | None:
    key = next((request.headers[name] for name in _KEY_HEADERS if name in request.headers), in_body)
    if key and len(key) > MAX_KEY:
        raise Rejected(400, f"An idempotency key may have at most {MAX_KEY} characters.")
    return key or None
