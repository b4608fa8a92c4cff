"""Carries a phone page's sealed frames to and from its MQTT topics. It opens none of them."""

import hmac
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from hub.features.nodes.registry import Registry
from hub.features.nodes.transport import Transport
from node_client.mqtt import MqttMessage
from node_client.protocol import topics
from node_client.protocol.frames import MAX_FRAME_BYTES, MIN_FRAME_BYTES
from tools.events import NodeEvent, Topics


class Relay:
    def __init__(self, registry: Registry, transport: Transport, events: Topics) -> None:
        self._registry = registry
        self._transport = transport
        self._events = events

    def node_for(self, token: str) -> str | None:
        """The id of the phone that was given this token, while it is paired."""
        node_id, _, secret = token.partition(".")
        peer = self._registry.get(node_id)
        if peer and peer.kind == "phone" and secret.isascii():
            return node_id if hmac.compare_digest(secret, peer.secret) else None
        return None

    @contextmanager
    def listen(
        self,
        node_id: str,
        on_frame: Callable[[str, bytes], object],
        on_removed: Callable[[], object],
    ) -> Iterator[None]:
        """`on_frame` gets the topic's ending and the frame. Leaving counts as a last will."""

        def forward(message: MqttMessage) -> None:
            if not message.retain:
                on_frame(message.topic.rpartition("/")[2], message.payload)

        def watch(event: NodeEvent) -> None:
            if event.node_id == node_id and event.kind == "removed":
                on_removed()

        client = self._transport.client
        with ExitStack() as undo:
            undo.callback(client.send, self._transport.topic(node_id, "status"), topics.WILL)
            undo.callback(self._events.subscribe(NodeEvent, watch))
            for ending in topics.TO_NODE:
                undo.callback(client.subscribe(self._transport.topic(node_id, ending), forward))
            yield

    async def send(self, node_id: str, ending: str, frame: bytes) -> None:
        """Raises ValueError for a topic that is not the node's to write, or an impossible frame."""
        if ending not in topics.TO_HUB:
            raise ValueError(f"A node writes only to {', '.join(topics.TO_HUB)}.")
        if not MIN_FRAME_BYTES <= len(frame) <= MAX_FRAME_BYTES:
            raise ValueError(f"A frame has {MIN_FRAME_BYTES} to {MAX_FRAME_BYTES} bytes.")
        await self._transport.client.publish(self._transport.topic(node_id, ending), frame)
