"""Config keys of the chat bridges."""

import re
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt, model_validator
from pydantic.alias_generators import to_camel

from hub.core.config.base import Section, overlay
from hub.core.config.sender_ids import refuse_names_for_ids
from hub.core.errors import suggest
from hub.core.policy.block import PolicyBlock

PLATFORMS = ("telegram", "slack", "discord", "whatsapp", "matrix", "mqtt")


def _check_http(url: str) -> str:
    if not re.match(r"https?://[^/\s]", url):
        raise ValueError("write a whole address that starts with https:// or http://.")
    return url


def _check_contact(target: str) -> str:
    platform = re.split("[:/]", target)[0]
    if platform not in PLATFORMS or not target.partition(":")[2]:
        raise ValueError(
            f'write a channel and a chat, such as "telegram:12345". {suggest(platform, PLATFORMS)}'
        )
    return target


HttpUrl = Annotated[str, AfterValidator(_check_http)]
Trimmed = Annotated[str, AfterValidator(str.strip)]
AccountId = Annotated[str, Field(pattern=r"^[a-z0-9_-]+$")]


class Chat(Section):
    tools: PolicyBlock | None = None


class Group(Chat):
    enabled: bool = True
    require_mention: bool | None = None
    allow_from: tuple[Trimmed, ...] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_other_spellings(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        names = {"allow": "enabled", "users": "allowFrom"}
        data = {names.get(key, key): value for key, value in data.items()}
        if "toolsBySender" in data and isinstance(tools := data.get("tools", {}), dict):
            data["tools"] = {**tools, "toolsBySender": data.pop("toolsBySender")}
        return data


class Guild(Group):
    channels: dict[str, Group] = Field(default_factory=dict)


class RateLimit(Section):
    """Messages a minute from one sender."""

    known: PositiveInt = 240
    guest: PositiveInt = 12


class Account(Chat):
    required: ClassVar[tuple[str, ...]] = ()
    proxy_schemes: ClassVar[tuple[str, ...]] = ("http", "socks5")
    group_id: ClassVar[str] = r"-?\d+"

    enabled: bool = True
    dm_policy: Literal["pairing", "allowlist", "open", "disabled"] = "pairing"
    allow_from: tuple[Trimmed, ...] = ()
    dms: dict[str, Chat] = Field(default_factory=dict)
    group_policy: Literal["allowlist", "open", "disabled"] = "allowlist"
    group_allow_from: tuple[Trimmed, ...] | None = None
    groups: dict[str, Group] = Field(default_factory=dict)
    require_mention: bool = True
    rate_limit: RateLimit = Field(default_factory=RateLimit)
    progress: bool = True
    proxy: str | None = None
    accounts: dict[AccountId, Self] = Field(default_factory=dict)

    def problem(self) -> str | None:
        for key in self.required:
            if not getattr(self, key):
                return f"{to_camel(key)} is missing. Set it, or write enabled: false."
        if self.dm_policy == "open" and "*" not in self.allow_from:
            return 'dmPolicy "open" lets anyone in. If you mean that, add allowFrom: ["*"].'
        if self.proxy and urlsplit(self.proxy).scheme not in self.proxy_schemes:
            schemes = " or ".join(f"{scheme}://" for scheme in self.proxy_schemes)
            return f"proxy must start with {schemes}." if schemes else "it cannot use a proxy."
        # A rule that matches no group could leave open what it was meant to close.
        for key in self.listed_groups():
            if not re.fullmatch(rf"\*|{self.group_id}", key):
                return (
                    f'list "{key}" by its id, not by its name. Mention the bot there, and '
                    "`nodehub channels` shows the id."
                )
        return None

    def listed_groups(self) -> list[str]:
        return list(self.groups)

    def connection(self) -> tuple[object, ...]:
        """What takes a new connection to change; the rest applies to the next message."""
        own = type(self).model_fields.keys() - Account.model_fields.keys() - {"guilds", "channels"}
        return (self.proxy, *(getattr(self, key) for key in sorted(own)))


class TelegramAccount(Account):
    required = ("bot_token",)
    bot_token: Trimmed = ""
    api_root: HttpUrl = "https://api.telegram.org"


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


class DiscordAccount(Account):
    required = ("token",)
    proxy_schemes = ("http",)
    token: Trimmed = ""
    guilds: dict[str, Guild] = Field(default_factory=dict)

    def listed_groups(self) -> list[str]:
        channels = [key for guild in self.guilds.values() for key in guild.channels]
        return [*self.groups, *self.guilds, *channels]


class WhatsAppAccount(Account):
    group_id = r"[\d-]+@g\.us"
    self_chat_mode: bool = False


class MatrixAccount(Account):
    required = ("homeserver", "access_token")
    group_id = r"!\S+"
    homeserver: HttpUrl = ""
    access_token: Trimmed = ""


class MqttAccount(Account):
    proxy_schemes = ()
    progress: bool = False
    prefix: str = Field("nodehub-chat", pattern=r"^[^#+$/][^#+]*$")


class Transcription(Section):
    base_url: HttpUrl = "https://api.openai.com/v1"
    api_key: Trimmed = ""
    model: str = "whisper-1"
    language: str | None = None


class Channels(Section):
    telegram: TelegramAccount | None = None
    slack: SlackAccount | None = None
    discord: DiscordAccount | None = None
    whatsapp: WhatsAppAccount | None = None
    matrix: MatrixAccount | None = None
    mqtt: MqttAccount | None = None
    contacts: dict[str, Annotated[Trimmed, AfterValidator(_check_contact)]] = Field(
        default_factory=dict
    )
    transcription: Transcription | None = None

    @cached_property
    def active(self) -> dict[str, Account]:
        """Enabled accounts by channel name: "telegram", or "telegram/work" for a further one."""
        found: dict[str, Account] = {}
        for platform in PLATFORMS:
            shared: Account | None = getattr(self, platform)
            if shared is None or not shared.enabled:
                continue
            if not shared.accounts or (shared.required and not shared.problem()):
                found[platform] = shared
            for name, own in shared.accounts.items():
                channel = platform if name == "default" else f"{platform}/{name}"
                found[channel] = overlay(shared, own)
        return {name: account for name, account in found.items() if account.enabled}

    @model_validator(mode="after")
    def _check_accounts(self) -> Self:
        for name, account in self.active.items():
            if problem := account.problem():
                raise ValueError(f"{name.replace('/', '.accounts.')}: {problem}")
        return self


class Peer(Section):
    kind: Literal["direct", "dm", "group", "channel"]
    id: Trimmed


class Match(Section):
    channel: Literal["telegram", "slack", "discord", "whatsapp", "matrix", "mqtt"]
    account_id: str = "*"
    peer: Peer | None = None
    guild_id: str | None = None
    team_id: str | None = None


class Binding(Section):
    agent_id: str
    match: Match


class RootKeys(Section):
    channels: Channels = Field(default_factory=Channels)
    bindings: tuple[Binding, ...] = ()

    @model_validator(mode="after")
    def _know_every_bound_agent(self) -> Self:
        # `agents` is in the config that these keys are mixed into.
        agents = vars(self)["agents"].located()
        for index, binding in enumerate(self.bindings):
            if binding.agent_id not in agents:
                raise ValueError(
                    f'bindings[{index}].agentId: there is no agent "{binding.agent_id}". '
                    + suggest(binding.agent_id, agents)
                )
        return self

    @model_validator(mode="after")
    def _name_people_by_id(self) -> Self:
        refuse_names_for_ids(self)
        return self


class ToolKeys(Section):
    pass
