"""Sealed messages between the hub and its nodes, over whichever broker it has."""

from collections.abc import Callable

from hub.features.nodes.registry import Peer, Registry
from node_client import mqtt
from node_client.protocol import topics
from node_client.protocol.messages import WireMessage


class Transport:
    def __init__(self, registry: Registry, client: mqtt.MqttClient) -> None:
        self.client = client
        self._registry = registry

    def topic(self, node_id: str, ending: str) -> str:
        return topics.topic(self._registry.hub_id, node_id, ending)

    def send(self, peer: Peer, message: WireMessage, data: bytes = b"") -> bool:
        """False if nothing at all left the hub."""
        topic = self.topic(peer.id, topics.ending_to_node(message))
        sent = [self.client.send(topic, frame) for frame in peer.sealer.seal(topic, message, data)]
        return any(sent)

    def listen(self, ending: str, handler: Callable[[Peer, mqtt.MqttMessage], None]) -> None:
        """Hands over the still sealed frames that arrive on one topic of any paired node."""

        def receive(frame: mqtt.MqttMessage) -> None:
            if not frame.retain and (peer := self._registry.get(frame.topic.split("/")[3])):
                handler(peer, frame)

        self.client.subscribe(self.topic("+", ending), receive)
