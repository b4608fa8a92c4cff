"""amqtt, which speaks MQTT to the connections that the guard lets through."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from amqtt.adapters import StreamReaderAdapter
from amqtt.broker import Broker

from hub.core.bus.broker_access import BrokerAccess
from node_client.mqtt import MqttMessage, matches

MAX_RETAINED_TOPICS = 1000
MAX_BACKLOG_BYTES = 96 * 1024 * 1024
"""More than the largest message, so only a client that has stopped reading gets here."""

for _name in ("amqtt", "transitions"):
    logging.getLogger(_name).setLevel(logging.ERROR)


class Router(Broker):  # type: ignore[misc]
    """Overrides where amqtt 0.12 skips access checks, or scans all subscriptions per message."""

    def __init__(self, to_hub: Callable[[MqttMessage], None]) -> None:
        listeners = {"default": {"type": "external", "bind": "guard"}}
        super().__init__({"listeners": listeners, "plugins": {}})
        self._to_hub = to_hub
        self._access: dict[str, BrokerAccess] = {}
        self._wildcards: set[str] = set()

    async def carry(
        self,
        client_id: str,
        access: BrokerAccess,
        source: asyncio.StreamReader,
        to: asyncio.StreamWriter,
    ) -> None:
        """Serves one connection until `source` ends."""
        self._access[client_id] = access
        try:
            await self.external_connected(StreamReaderAdapter(source), _Writer(to), "default")
        finally:
            await self._cleanup_session(client_id)
            del self._access[client_id]
            self._wildcards &= self._subscriptions.keys()

    async def settle(self, client_id: str) -> None:
        """Waits for what a client has published, which amqtt would drop when it disconnects."""
        session, _ = self._sessions.get(client_id, (None, None))
        await asyncio.sleep(0.01)
        while session and client_id in self._access and session.delivered_message_queue.qsize():  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def route(self, message: MqttMessage) -> None:
        if message.retain:
            await self.retain_message(None, message.topic, message.payload, 0)
        await self._broadcast_message(None, message.topic, message.payload)

    def retained(self, pattern: str) -> list[MqttMessage]:
        stored = self._retained_messages.items()
        return [MqttMessage(t, bytes(kept.data), True) for t, kept in stored if matches(pattern, t)]

    async def retain_message(self, session: Any, topic: str, data: bytes, qos: Any = None) -> None:
        full = len(self._retained_messages) >= MAX_RETAINED_TOPICS
        from_node = session is not None and self._access[session.client_id].is_node
        if not from_node and (not full or topic in self._retained_messages):
            await super().retain_message(None, topic, data, 0)

    async def add_subscription(self, subscription: tuple[str, int], session: Any) -> int:
        pattern = subscription[0]
        # Sessions are clean, so a higher QoS would add nothing to what TCP already promises.
        granted: int = await super().add_subscription((pattern, 0), session)
        if granted == 0 and ("+" in pattern or "#" in pattern):
            self._wildcards.add(pattern)
        return granted

    async def _authenticate(self, session: Any, listener: Any) -> bool:
        return session.client_id in self._access

    async def _topic_filtering(self, session: Any, topic: str, action: str) -> bool:
        access = self._access[session.client_id]
        return access.may_publish(topic) if action == "publish" else access.may_receive(topic)

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Any
    ) -> None:
        pattern = subscription[0]
        if self._retained_messages and any(
            subscriber is session for subscriber, _ in self._subscriptions.get(pattern, ())
        ):
            for message in self.retained(pattern):
                await self._deliver(session, message)

    async def _broadcast_message(
        self, session: Any, topic: str, data: bytes | None, force_qos: int | None = None
    ) -> None:
        message = MqttMessage(topic, bytes(data or b""))
        self._to_hub(message)
        patterns = [topic, *(each for each in self._wildcards if matches(each, topic))]
        targets = {s.client_id: s for p in patterns for s, _ in self._subscriptions.get(p, ())}
        for target in targets.values():
            await self._deliver(target, message)

    async def _deliver(self, session: Any, message: MqttMessage) -> None:
        access, handler = self._access.get(session.client_id), self._get_handler(session)
        if access and handler and access.may_receive(message.topic):
            await handler.mqtt_publish(message.topic, message.payload, 0, retain=message.retain)


class _Writer:
    """amqtt's writer interface. It never waits, so that one slow client holds up no other."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._peer = writer.get_extra_info("peername") or ("", 0)

    def write(self, data: bytes) -> None:
        transport = self._writer.transport
        if transport.is_closing():
            return
        transport.write(data)
        if transport.get_write_buffer_size() > MAX_BACKLOG_BYTES:
            transport.abort()

    async def drain(self) -> None:
        pass

    async def close(self) -> None:
        if not self._writer.is_closing():
            self._writer.close()

    def get_peer_info(self) -> tuple[str, int]:
        return self._peer[0], self._peer[1]

    def get_ssl_info(self) -> None:
        return None
