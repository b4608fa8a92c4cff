"""MQTT as a channel: its config keys and its ids."""

from pydantic import Field

from hub.features.channels.account import Account
from hub.features.channels.platform import Platform


class MqttAccount(Account):
    proxy_schemes = ()
    progress: bool = False
    prefix: str = Field("nodehub-chat", pattern=r"^[^#+$/][^#+]*$")


PLATFORM = Platform(
    account=MqttAccount,
    bridge="hub.features.channels.bridges.mqtt:MqttBridge",
    person_id=r"[^/+#\s]+",
    example_id="doorbell",
    group_target=r"(?!)",
)
