"""Slack as a channel: its config keys and its ids."""

from typing import Literal

from pydantic import Field

from hub.features.channels.account import Account, Group, HttpUrl, Trimmed
from hub.features.channels.platform import Platform, without_mention


class SlackAccount(Account):
    required = ("bot_token", "app_token")
    group_id = r"[CG][A-Z0-9]+"
    proxy_schemes = ("http",)
    bot_token: Trimmed = ""
    app_token: Trimmed = ""
    mode: Literal["socket"] = "socket"
    api_root: HttpUrl = "https://slack.com/api"
    channels: dict[str, Group] = Field(default_factory=dict)

    def listed_groups(self) -> list[str]:
        return [*self.groups, *self.channels]


PLATFORM = Platform(
    account=SlackAccount,
    bridge="hub.features.channels.bridges.slack:SlackBridge",
    person_id=r"[UW][A-Z0-9]+",
    example_id="U0123",
    group_target=r"[CGD][A-Z0-9]+",
    tidy_id=without_mention,
)
