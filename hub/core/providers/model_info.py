"""What a server says about its models, and the means to ask it."""

import asyncio
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from hub.core.providers.endpoint import NO_KEY, Endpoint

if TYPE_CHECKING:
    import ssl

    import httpx2

LOAD_SECONDS = 300


@dataclass(frozen=True)
class ModelInfo:
    """None is for what the server did not say."""

    window: int | None = None
    vision: bool | None = None
    tools: bool | None = None
    server: str | None = None
    calls_as_text: bool = False


class Unreachable(Exception):
    """The server is down, slow or still starting, so it is worth asking again."""


async def ask(
    endpoint: Endpoint, url: str, body: dict[str, Any] | None = None, seconds: float = 5
) -> Any:
    """The JSON at `url`, or None if the server has no such thing."""
    client = await asyncio.to_thread(_client, endpoint)
    import httpx2

    try:
        async with client, asyncio.timeout(seconds):
            reply = await client.request("POST" if body else "GET", url, json=body)
        if reply.is_server_error or reply.status_code == 429:
            raise Unreachable
        return reply.json() if reply.is_success else None
    except (httpx2.HTTPError, TimeoutError) as error:
        raise Unreachable from error
    except (httpx2.InvalidURL, ValueError):
        return None


def _client(endpoint: Endpoint) -> "httpx2.AsyncClient":
    import httpx2

    headers = {} if endpoint.api_key == NO_KEY else {"Authorization": f"Bearer {endpoint.api_key}"}
    if endpoint.api == "anthropic-messages":
        headers = {"x-api-key": endpoint.api_key, "anthropic-version": "2023-06-01"}
    return httpx2.AsyncClient(
        headers=[(k.encode(), v.encode()) for k, v in (headers | dict(endpoint.headers)).items()],
        proxy=endpoint.proxy,
        trust_env=not endpoint.is_loopback,
        verify=_certificates(),
        timeout=httpx2.Timeout(None, connect=5),
    )


@cache
def _certificates() -> "ssl.SSLContext":
    """Reading them takes longer than a local server takes to answer."""
    import httpx2

    return httpx2.create_ssl_context()


def field(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def rows(data: Any, key: str) -> list[dict[str, Any]]:
    found = field(data, key)
    return [row for row in found if isinstance(row, dict)] if isinstance(found, list) else []


def count(*values: Any) -> int | None:
    """The first that is a number of tokens."""
    return next((value for value in values if type(value) is int and value > 0), None)


def flag(*values: Any) -> bool | None:
    return next((value for value in values if isinstance(value, bool)), None)


def holds(names: Any, name: str) -> bool | None:
    return name in names if isinstance(names, list) else None
