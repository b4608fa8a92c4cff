"""Looks for hubs over mDNS in a child process, so that the node does not keep zeroconf's 4 MiB."""

import asyncio
import json
import platform
import secrets
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple


class DiscoveredHub(NamedTuple):
    hub: str
    host: str
    port: int


@asynccontextmanager
async def scouting(
    addresses: list[str], announce: str | None
) -> AsyncIterator[list[DiscoveredHub]]:
    """A list that follows the hubs in sight. With a name, this node shows as nearby meanwhile."""
    sightings: list[DiscoveredHub] = []
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", __name__, json.dumps([addresses, announce])),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        cwd=Path(__file__).parents[1],
    )
    assert child.stdin and child.stdout

    async def follow(lines: asyncio.StreamReader) -> None:
        async for line in lines:
            sightings[:] = [DiscoveredHub(*each) for each in json.loads(line)]

    following = asyncio.create_task(follow(child.stdout))
    try:
        yield sightings
    finally:
        child.stdin.close()  # It withdraws its announcement and ends, as it does if we die.
        await asyncio.wait([following], timeout=10)
        if not following.done():
            child.kill()
        await child.wait()


async def _scout(addresses: list[str], announce: str | None) -> None:
    from node_client.discovery import HUBS, MAX_FOUND, NODES, Discovery

    async with AsyncExitStack() as stack:
        try:
            discovery = await stack.enter_async_context(Discovery(addresses, HUBS))
        except OSError as error:
            print(f"mDNS does not work here: {error}.", file=sys.stderr)
            return
        dismissed = asyncio.ensure_future(asyncio.to_thread(sys.stdin.read))
        if announce:
            host = f"nodehub-node-{secrets.token_hex(3)}"
            system = platform.system().lower().replace("darwin", "macos")
            await discovery.announce(NODES, host, announce, 0, {"os": system})
        told: list[DiscoveredHub] = []
        while not dismissed.done():
            seen = [
                DiscoveredHub(hub.properties.get("id", "")[:32], host, hub.port)
                for hub in discovery.found
                for host in hub.addresses
            ][:MAX_FOUND]
            if seen != told:
                print(json.dumps(told := seen), flush=True)
            await asyncio.wait([dismissed], timeout=0.1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the node's to handle.
    with suppress(BrokenPipeError):
        asyncio.run(_scout(*json.loads(sys.argv[1])))
