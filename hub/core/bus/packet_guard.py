"""Checks every packet before amqtt sees it: amqtt has no size cap and ignores keepalive."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from amqtt.adapters import BufferReader
from amqtt.mqtt.connect import ConnectPacket

from hub.core.bus.amqtt_router import Router
from hub.core.bus.broker_access import BrokerAccess
from node_client.mqtt import MqttMessage, check_topic

log = logging.getLogger(__name__)

MAX_CONNECT_BYTES = 8 * 1024
MAX_PACKET_BYTES = 1024 * 1024
CONNECT_SECONDS = 10
LONGEST_IDLE_SECONDS = 900
MAX_CONNECTIONS_PER_LOGIN = 16
REFUSAL_SECONDS = 0.5
"""Slows down guessing at a script's password."""

_CONNECT, _PUBLISH, _DISCONNECT = 1, 3, 14
_PASSED_ON = {_PUBLISH, 6, 8, 10, 12}  # With PUBREL, SUBSCRIBE, UNSUBSCRIBE and PINGREQ.
_MQTT_311 = b"\x00\x04MQTT\x04"
_WRONG_VERSION, _NOT_AUTHORIZED = b"\x20\x02\x00\x01", b"\x20\x02\x00\x05"


class Violation(ValueError):
    """The client broke a rule, and loses its connection."""


@dataclass(frozen=True)
class Packet:
    head: bytes
    body: bytes

    @property
    def kind(self) -> int:
        return self.head[0] >> 4

    @property
    def qos(self) -> int:
        return self.head[0] >> 1 & 3

    def publication(self) -> MqttMessage:
        """Its payload is right only at QoS 0, where no packet id precedes it."""
        end = 2 + int.from_bytes(self.body[:2], "big")
        if end > len(self.body) or self.qos == 3:
            raise Violation("a malformed PUBLISH")
        topic = check_topic(self.body[2:end].decode())
        return MqttMessage(topic, self.body[end:], retain=bool(self.head[0] & 1))


async def read_packet(reader: asyncio.StreamReader, limit: int) -> Packet:
    head = await reader.readexactly(2)
    while head[-1] & 0x80:
        if len(head) == 5:
            raise Violation("a malformed length")
        head += await reader.readexactly(1)
    size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(head[1:]))
    if size > limit:
        raise Violation(f"a packet of {size} bytes, over the limit of {limit}")
    return Packet(head, await reader.readexactly(size))


@dataclass(frozen=True)
class _Client:
    access: BrokerAccess
    task: asyncio.Task[Any]


class PacketGuard:
    def __init__(self, router: Router, access_of: Callable[[str], BrokerAccess | None]) -> None:
        self._router = router
        self._access_of = access_of
        self._clients: dict[str, dict[str, _Client]] = {}

    def recheck(self) -> None:
        """Cuts off every client whose login has changed or is gone."""
        for username, clients in self._clients.items():
            access = self._access_of(username)
            for client in clients.values():
                if client.access != access:
                    client.task.cancel()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                packet = await read_packet(reader, MAX_CONNECT_BYTES)
            if packet.kind != _CONNECT or not packet.body.startswith(_MQTT_311):
                writer.write(_WRONG_VERSION)
                return
            connect = await _parse_connect(packet)
            if access := self._admit(connect):
                await self._carry(connect, access, reader, writer)
            else:
                await asyncio.sleep(REFUSAL_SECONDS)
                writer.write(_NOT_AUTHORIZED)
        except (OSError, EOFError):
            pass
        except ValueError as error:
            log.debug("Dropped a broker client for %s", error)

    def _admit(self, connect: Any) -> BrokerAccess | None:
        access = self._access_of(connect.username or "")
        if access is None or not access.accepts(connect.password or ""):
            return None
        if connect.will_flag and not access.may_publish(check_topic(connect.will_topic or "")):
            return None
        return access

    async def _carry(
        self,
        connect: Any,
        access: BrokerAccess,
        reader: asyncio.StreamReader,
        to: asyncio.StreamWriter,
    ) -> None:
        username, asked_id = connect.username, connect.client_id
        idle = min(connect.keep_alive * 1.5 or LONGEST_IDLE_SECONDS, LONGEST_IDLE_SECONDS)
        # amqtt gets a fresh id, so that no login can take over another's session.
        connect.client_id = client_id = secrets.token_hex(8)
        connect.clean_session_flag, connect.keep_alive = True, 0
        source = asyncio.StreamReader()
        task = asyncio.current_task()
        assert task is not None
        client, carried = _Client(access, task), None
        replaced = self._enter(username, asked_id, client)
        try:
            if replaced:
                await asyncio.wait([replaced.task])  # Its will must precede the newcomer's words.
            source.feed_data(connect.to_bytes())
            carried = asyncio.create_task(self._router.carry(client_id, access, source, to))
            with suppress(OSError, EOFError):
                await self._pass_packets(reader, source, access, idle, client_id)
            await self._router.settle(client_id)
        except ValueError as error:
            log.warning("The broker dropped %s for %s", username, error)
        finally:
            self._leave(username, asked_id, client)
            source.feed_eof()
            if carried:
                await asyncio.wait([carried], timeout=2)
                carried.cancel()

    async def _pass_packets(
        self,
        reader: asyncio.StreamReader,
        source: asyncio.StreamReader,
        access: BrokerAccess,
        idle: float,
        client_id: str,
    ) -> None:
        while True:
            async with asyncio.timeout(idle):
                packet = await read_packet(reader, MAX_PACKET_BYTES)
            if packet.kind == _DISCONNECT:
                await self._router.settle(client_id)
                source.feed_data(b"\xe0\x00")
                return
            if packet.kind not in _PASSED_ON:
                raise Violation(f"an unexpected packet of type {packet.kind}")
            message = packet.publication() if packet.kind == _PUBLISH else None
            if message and not access.may_publish(message.topic):
                raise Violation(f"publishing to {message.topic[:200]!r}, outside its topics")
            if message and packet.qos == 0:  # Nothing to acknowledge, so amqtt need not parse it.
                retain = message.retain and not access.is_node
                await self._router.route(MqttMessage(message.topic, message.payload, retain))
            elif message and packet.qos == 2 and access.is_node:
                raise Violation("QoS 2, which would let it make the broker hold messages")
            else:
                source.feed_data(packet.head + packet.body)
                await asyncio.sleep(0)

    def _enter(self, username: str, client_id: str, client: _Client) -> _Client | None:
        """Returns the client that had to make way, if any."""
        clients = self._clients.setdefault(username, {})
        replaced = clients.pop(client_id, None)
        if replaced is None and len(clients) >= MAX_CONNECTIONS_PER_LOGIN:
            replaced = clients.pop(next(iter(clients)))
        if replaced:
            replaced.task.cancel()
        clients[client_id] = client
        return replaced

    def _leave(self, username: str, client_id: str, client: _Client) -> None:
        clients = self._clients.get(username, {})
        if clients.get(client_id) is client:
            del clients[client_id]
            if not clients:
                del self._clients[username]


async def _parse_connect(packet: Packet) -> Any:
    try:
        connect = await ConnectPacket.from_stream(BufferReader(packet.head + packet.body))
        connect.to_bytes()
    except Exception as error:  # amqtt's parser raises many kinds.
        raise Violation("a malformed CONNECT") from error
    return connect
