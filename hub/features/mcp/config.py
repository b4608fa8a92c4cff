"""Config keys of MCP."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from hub.core.config.field_types import HomePath, Lower
from hub.core.config_section import (
    RootKeys,
    Section,
)
from hub.core.errors import suggest
from hub.core.policy.names import BUILT_IN, GROUPS, names_built_in


class ToolFilter(Section):
    include: tuple[Lower, ...] = ("*",)
    exclude: tuple[Lower, ...] = ()


class McpServer(Section):
    enabled: bool = True
    command: HomePath | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    cwd: HomePath | None = None
    url: str | None = Field(None, pattern="^https?://")
    headers: dict[str, str] = Field(default_factory=dict)
    transport: Literal["stdio", "sse", "streamable-http"] | None = None
    tool_filter: ToolFilter = Field(default_factory=ToolFilter)
    timeout_seconds: float = Field(60, gt=0)
    ask: Literal["never", "destructive", "writes", "always"] = "destructive"

    @model_validator(mode="after")
    def _need_one_way_in(self) -> "McpServer":
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" (a program to start) or "url".')
        if self.transport and (self.transport == "stdio") != bool(self.command):
            raise ValueError('transport "stdio" goes with "command", and the others with "url".')
        return self


def _check_server_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,29}", name, re.ASCII) or "__" in name:
        raise ValueError(
            f'"{name}" starts the name of each of its tools. Use a letter and then up to 29 '
            'letters, digits, "-" or single "_".'
        )
    return name


def _check_offered(entry: str) -> str:
    if "__" not in entry and not names_built_in(entry):
        choices = [*BUILT_IN, *(f"group:{group}" for group in GROUPS)]
        raise ValueError(f'there is no tool "{entry}". {suggest(entry, choices)}')
    return entry


class McpService(Section):
    tools: tuple[Annotated[Lower, AfterValidator(_check_offered)], ...] = ()
    agent: Lower | None = None
    token: str | None = Field(None, min_length=16)
    approval_wait_seconds: float = Field(45, ge=0, le=600)


class Mcp(Section):
    servers: dict[Annotated[str, AfterValidator(_check_server_name)], McpServer] = Field(
        default_factory=dict
    )
    serve: McpService = Field(default_factory=McpService)


class McpKeys(RootKeys):
    mcp: Mcp = Field(default_factory=Mcp)
