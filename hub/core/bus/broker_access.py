"""What one login may do on the embedded broker."""

import hashlib
import hmac
from dataclasses import dataclass, field

from node_client.mqtt import matches

NODE_TOPICS = "nodehub/+/node/#"


@dataclass(frozen=True)
class BrokerAccess:
    password: str = field(repr=False)
    publish: tuple[str, ...]
    subscribe: tuple[str, ...]
    is_node: bool = False
    """Only nodes reach node topics, and they never retain."""

    def accepts(self, password: str) -> bool:
        digests = (hashlib.sha256(each.encode()).digest() for each in (password, self.password))
        return hmac.compare_digest(*digests)

    def may_publish(self, topic: str) -> bool:
        return self._covers(self.publish, topic) and not topic.startswith("$")

    def may_receive(self, topic_or_filter: str) -> bool:
        return self._covers(self.subscribe, topic_or_filter)

    def _covers(self, filters: tuple[str, ...], topic: str) -> bool:
        if self.is_node:
            return topic in filters
        return any(matches(each, topic) for each in filters) and not matches(NODE_TOPICS, topic)
