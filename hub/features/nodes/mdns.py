"""Keeps the hub findable as its addresses change, and lists the unpaired nodes nearby."""

import asyncio
import importlib
import logging
from typing import TYPE_CHECKING

from hub.core.errors import HubError
from hub.features.nodes.addresses import HubAddresses

if TYPE_CHECKING:
    from node_client.discovery import Discovery

log = logging.getLogger(__name__)

CHECK_SECONDS = 10.0


class Announcer:
    def __init__(self, links: HubAddresses, hub_id: str) -> None:
        self._links = links
        self._hub_id = hub_id
        self._discovery: Discovery | None = None

    def nearby(self) -> list[dict[str, str]]:
        """Anyone on the network can claim any of this."""
        return [
            {
                "name": _plain(node.properties.get("name", "")),
                "os": _plain(node.properties.get("os", "")),
                "address": next(iter(node.addresses), ""),
            }
            for node in (self._discovery.found if self._discovery else ())
        ]

    async def run(self) -> None:
        while True:
            if self._links.mdns and self._links.addresses:
                await self._advertise_until_moved()
            else:
                await self._until_moved()

    async def _advertise_until_moved(self) -> None:
        mdns = await asyncio.to_thread(importlib.import_module, "node_client.discovery")
        links = self._links
        try:
            async with mdns.Discovery(
                links.addresses, mdns.NODES, links.given_address
            ) as discovery:
                self._discovery = discovery
                await discovery.announce(
                    mdns.HUBS, links.mdns_host, links.hub_name, links.port, {"id": self._hub_id}
                )
                await self._until_moved()
        except OSError as error:
            log.warning("mDNS does not work here (%s). Pair nodes with --hub HOST:PORT.", error)
            links.mdns = False
        finally:
            self._discovery = None

    async def _until_moved(self) -> None:
        before = self._links.addresses
        while self._links.addresses == before:
            await asyncio.sleep(CHECK_SECONDS)
            try:
                self._links.refresh(await asyncio.to_thread(self._links.find_addresses))
            except (OSError, HubError) as error:
                log.warning("The hub's certificate could not be renewed: %s", error)


def _plain(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:64]
