"""A relay to the model's server that keeps its prompt cache from hitting."""

import json
import secrets
from urllib.parse import urlsplit

from aiohttp import ClientSession, ClientTimeout, web

from tests.support.chat import WebPlatform

_HOP_HEADERS = {"host", "content-length", "content-encoding", "transfer-encoding", "connection"}


def _passed(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _HOP_HEADERS}


def _mark(body):
    """A cache matches from the start, where a template puts the system text or the tools."""
    mark = f"{secrets.randbelow(10**4)} "
    for tool in body.get("tools", [])[:1]:
        about = tool.get("function", tool)
        about["description"] = mark + about.get("description", "")
    for message in body.get("messages", [])[:1]:
        if isinstance(message.get("content"), str):
            message["content"] = mark + message["content"]
    return json.dumps(body).encode()


class ColdRelay(WebPlatform):
    def __init__(self, base_url):
        super().__init__()
        self._target = urlsplit(base_url)

    @property
    def base_url(self):
        return f"{self.url}{self._target.path}"

    def routes(self):
        return [web.route("*", "/{path:.*}", self._relay)]

    async def _relay(self, request):
        url = f"{self._target.scheme}://{self._target.netloc}{request.path_qs}"
        body = _mark(await request.json()) if request.can_read_body else None
        async with (
            ClientSession(timeout=ClientTimeout()) as client,
            client.request(request.method, url, data=body, headers=_passed(request.headers)) as far,
        ):
            response = web.StreamResponse(status=far.status, headers=_passed(far.headers))
            await response.prepare(request)
            async for data in far.content.iter_any():
                await response.write(data)
        return response
