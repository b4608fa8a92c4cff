"""The broker that the hub runs when `mqtt.url` is left out."""

import asyncio
import importlib
import logging
import ssl
from asyncio import sslproto
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from hub.core.bus.broker_access import BrokerAccess
from hub.core.sockets import bind
from node_client.broker import Broker
from node_client.mqtt import MqttClient, MqttMessage, Undo, check_topic

if TYPE_CHECKING:
    from hub.core.bus.amqtt_router import Router
    from hub.core.bus.packet_guard import PacketGuard

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 4096

# asyncio fills a 256 KiB buffer for each TLS connection, though a record is at most 16 KiB.
sslproto.SSLProtocol.max_size = 32 * 1024  # type: ignore[misc, unused-ignore]


class EmbeddedBroker(MqttClient):
    """At once the broker's listener and the hub's client of it, which needs no socket.

    amqtt is loaded when the first client connects or the first message is published.
    """

    def __init__(
        self,
        host: str,
        port: int,
        tls: ssl.SSLContext,
        access_of: Callable[[str], BrokerAccess | None],
    ) -> None:
        super().__init__(Broker(host, port, tls=True))
        self._tls = tls
        self._access_of = access_of
        self._router: Router | None = None
        self._guard: PacketGuard | None = None
        self._loading = asyncio.Lock()
        self._connections: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(
            self._accept,
            sock=bind(self.broker.host, self.broker.port),
            ssl=self._tls,
            ssl_handshake_timeout=10,
            ssl_shutdown_timeout=2,
            backlog=1024,
        )
        self.connected = True
        self._announce()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        await asyncio.sleep(0)  # Lets last words, such as a cancel, reach their sockets.
        self.connected = False
        tasks: list[asyncio.Future[Any]] = [*self._connections, *self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._router:
            await self._router.shutdown()

    def recheck_logins(self) -> None:
        if self._guard:
            self._guard.recheck()

    def subscribe(
        self, pattern: str, handler: Callable[[MqttMessage], object], qos: int = 0
    ) -> Undo:
        undo = super().subscribe(pattern, handler, qos)
        for message in self._router.retained(pattern) if self._router else ():
            asyncio.get_running_loop().call_soon(self._call, handler, message)
        return undo

    def send(self, topic: str, payload: bytes, *, retain: bool = False) -> bool:
        if self.connected:
            self._call(self._route, MqttMessage(topic, payload, retain))
        return self.connected

    async def publish(
        self, topic: str, payload: bytes | str, *, retain: bool = False, qos: int = 0
    ) -> bool:
        data = payload.encode() if isinstance(payload, str) else payload
        if self.connected:
            await self._route(MqttMessage(check_topic(topic), data, retain))
        return self.connected

    async def _route(self, message: MqttMessage) -> None:
        if self._router is None and not message.retain:  # Nobody else can be listening yet.
            self._dispatch(message)
        else:
            await (self._router or (await self._load())[0]).route(message)

    async def _load(self) -> "tuple[Router, PacketGuard]":
        async with self._loading:
            if self._router is None or self._guard is None:
                await asyncio.to_thread(importlib.import_module, "hub.core.bus.packet_guard")
                from hub.core.bus.amqtt_router import Router
                from hub.core.bus.packet_guard import PacketGuard

                router = Router(self._dispatch)
                await router.start()
                self._router, self._guard = router, PacketGuard(router, self._access_of)
            return self._router, self._guard

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not self.connected or len(self._connections) >= MAX_CONNECTIONS:
            writer.transport.abort()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: None if writer.is_closing() else writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        _, guard = await self._load()
        await guard.serve(reader, writer)
