"""The config keys that the accounts of all chat apps have."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt, model_validator
from pydantic.alias_generators import to_camel

from hub.core.config_section import (
    Section,
)
from hub.core.policy.block import PolicyBlock


def _check_http(url: str) -> str:
    if not re.match(r"https?://[^/\s]", url):
        raise ValueError("write a whole address that starts with https:// or http://.")
    return url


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
