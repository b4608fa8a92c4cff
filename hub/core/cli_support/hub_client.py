"""How a command reaches the running hub."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from hub.core.errors import HubError
from hub.core.home import Home

if TYPE_CHECKING:
    from http.client import HTTPResponse


class HubDown(HubError):
    pass


class Rejected(HubError):
    def __init__(self, status: int, reply: dict[str, Any]) -> None:
        super().__init__(reply["error"]["message"])
        self.status = status
        self.reply = reply


class HubClient:
    """Blocking, and on the standard library, which is much quicker to import than httpx.

    Even that loads only with the first request, as every run of `nodehub` imports this module.
    """

    def __init__(self, home: Home | None = None, *, timeout: float | None = None) -> None:
        self._home = home or Home.locate()
        self._timeout = timeout

    def get(self, path: str, **query: object) -> Any:
        return self.request("GET", path, **query)

    def post(self, path: str, body: object = None, **query: object) -> Any:
        return self.request("POST", path, {} if body is None else body, **query)

    def request(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """`body` is sent as JSON unless it is bytes. Raises Rejected or HubDown."""
        from http.client import HTTPException

        with self._open(method, path, body, query) as response:
            try:
                return json.load(response)
            except (OSError, HTTPException, ValueError):
                raise HubDown("The hub stopped before it had answered.") from None

    def events(self, path: str, **query: object) -> Iterator[Any]:
        """Server-sent events, until the hub ends the stream."""
        from http.client import HTTPException

        with self._open("GET", path, None, query) as response:
            try:
                yield from (json.loads(line[5:]) for line in response if line.startswith(b"data:"))
            except (OSError, HTTPException, ValueError):
                return

    def _open(
        self, method: str, path: str, body: object, query: dict[str, object]
    ) -> "HTTPResponse":
        from http.client import HTTPConnection, HTTPException

        down = HubDown(f"No hub is running on {self._home.root}. Start it with `nodehub`.")
        given = urlencode({name: value for name, value in query.items() if value is not None})
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            contact = json.loads(self._home.running.read_bytes())
            connection = HTTPConnection("127.0.0.1", contact["port"], timeout=self._timeout)
            headers = {"Authorization": f"Bearer {contact['token']}", "Connection": "close"}
            connection.request(method, f"{quote(path, safe='/%')}?{given}", data, headers)
        except (OSError, ValueError):
            raise down from None
        try:
            response = connection.getresponse()
            if response.status < 400:
                return response
            if response.status == 401:
                raise down
            raise Rejected(response.status, json.load(response))
        except TimeoutError:
            raise HubDown("The hub does not answer. Look at its log, or restart it.") from None
        except (OSError, HTTPException, ValueError, KeyError):
            raise HubDown("The hub stopped before it had answered.") from None
