"""Config keys of the HTTP gateway."""

from typing import Literal

from pydantic import Field

from hub.core.config.models import WebAddress
from hub.core.config_section import (
    GatewayKeys,
    Section,
    with_feature_keys,
)
from hub.core.policy.block import AllowList, DenyList


class Auth(Section):
    mode: Literal["token"] = "token"
    token: str | None = Field(None, min_length=1)


class Switch(Section):
    enabled: bool = True


class Endpoints(Section):
    chat_completions: Switch = Field(default_factory=Switch)


class PlainHttp(Section):
    allow_lan: bool = False
    endpoints: Endpoints = Field(default_factory=Endpoints)


class InvokeTools(Section):
    """OpenClaw's rules for /tools/invoke. Its opt-in is not needed here; its denials hold."""

    allow: AllowList = ()
    deny: DenyList = ()


@with_feature_keys(GatewayKeys)
class Gateway(Section):
    # The next two ports serve HTTPS and the broker.
    port: int = Field(18789, ge=1, le=65533)
    bind: Literal["lan", "loopback"] = "lan"
    public_url: WebAddress | None = None
    auth: Auth = Field(default_factory=Auth)
    http: PlainHttp = Field(default_factory=PlainHttp)
    tools: InvokeTools = Field(default_factory=InvokeTools)

    @property
    def host(self) -> str:
        """Where HTTPS and the broker listen."""
        return "0.0.0.0" if self.bind == "lan" else "127.0.0.1"
