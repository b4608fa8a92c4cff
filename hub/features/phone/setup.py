"""The page that makes a phone a node, and the relay that carries its frames."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.core.hub import Hub
from hub.features.nodes.phone_relay import Relay
from hub.features.phone.pages import add_slash, page_file
from hub.features.phone.streams import PhoneStreams


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    streams = PhoneStreams(hub.need(Relay))
    # The relay checks a phone's own token; the gateway's opens nothing here.
    hub.http.route("GET", "/phone/relay", streams.listen, who="public")
    hub.http.route("POST", "/phone/relay/{ending}", streams.send, who="public")
    hub.http.route("GET", "/phone", add_slash, who="public")
    hub.http.route("GET", "/phone/{name:path}", page_file, who="public")
    hub.tasks.spawn(streams.end_when(hub.http.closing))
    yield
