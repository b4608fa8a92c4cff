"""A SOCKS5 proxy that holds the private-address rule for everything a page connects to.

Playwright's request routing misses redirects, workers and WebSockets, and cannot see which
address a name leads to. All of them have to pass here.
"""

import asyncio
import ipaddress
from collections.abc import Callable
from contextlib import suppress

from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy

from tools.contract import ToolError
from tools.web.addresses import AddressRule, proxy_for
from tools.web.cache import Cache
from tools.web.http import CONNECT_SECONDS

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CONNECT, _NAME = 1, 3
_ADDRESS_BYTES = {1: 4, 4: 16}
_NO_LOGIN_NEEDED = b"\5\0"
_GRANTED = b"\5\0\0\1" + bytes(6)
_DENIED = b"\5\2\0\1" + bytes(6)


class SocksProxy:
    def __init__(self, rule: Callable[[], AddressRule]) -> None:
        self._rule = rule
        self._failures: Cache[ToolError | None] = Cache(100)
        self._tunnels: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None

    async def listen(self) -> str:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        if self._server:
            self._server.close()
        self.drop_connections()

    def drop_connections(self) -> None:
        for tunnel in self._tunnels:
            tunnel.cancel()

    def failure(self, host: str) -> ToolError | None:
        """Why a host was just not reached; the browser only learns that the proxy said no."""
        return self._failures.get(host, minutes=1)

    async def admits(self, host: str) -> bool:
        """For a browser that was started elsewhere, and so connects by itself."""
        try:
            await self._rule().check_for_proxy(host)
        except ToolError as error:
            self._failures.put(host, error)
            return False
        return True

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            async with asyncio.timeout(30):
                host, port = await _read_request(reader, writer)
            try:
                far_reader, far_writer = await self._dial(host, port)
            except ToolError as error:
                self._failures.put(host, error)
                writer.write(_DENIED)
                return
            self._failures.put(host, None)
            try:
                writer.write(_GRANTED)
                await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
            finally:
                far_writer.close()

    async def _dial(self, host: str, port: int) -> Streams:
        rule = self._rule()
        if proxy := proxy_for("http" if port == 80 else "https", host):
            await rule.check_for_proxy(host)
            try:
                upstream = Proxy.from_url(proxy.replace("socks5h:", "socks5:"))
                socket = await upstream.connect(host, port, timeout=CONNECT_SECONDS)
            except (OSError, ValueError, ProxyError) as error:
                raise ToolError(
                    f"The proxy in the environment did not connect to {host}: {error}."
                ) from None
            return await asyncio.open_connection(sock=socket)
        for address in await rule.addresses(host):
            with suppress(OSError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await asyncio.open_connection(address, port)
        raise ToolError(f"Could not connect to {host}:{port}. Check the address, or try later.")


async def _read_request(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(_NO_LOGIN_NEEDED)
    _, command, _, kind = await reader.readexactly(4)
    if command != _CONNECT:
        raise ValueError("not a request to connect")
    if kind == _NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        host = str(ipaddress.ip_address(await reader.readexactly(_ADDRESS_BYTES.get(kind, 0))))
    return host, int.from_bytes(await reader.readexactly(2))


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
