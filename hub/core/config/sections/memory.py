"""Config keys of the workspace, memory, sub-agents and MCP."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from hub.core.config.base import Section
from hub.core.config.models import ModelChoice, WebAddress
from hub.core.errors import suggest
from hub.core.policy.names import BUILT_IN, GROUPS, names_built_in

HomePath = Annotated[str, AfterValidator(lambda path: str(Path(path).expanduser()))]
Lower = Annotated[str, AfterValidator(lambda name: name.strip().lower())]


class RemoteEmbeddings(Section):
    base_url: WebAddress | None = None
    api_key: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)


class MemorySearch(Section):
    """Search by meaning. It stays off, and no note leaves the hub for it, until `model` is set."""

    enabled: bool = True
    provider: Lower | None = None
    model: str | None = None
    remote: RemoteEmbeddings = Field(default_factory=RemoteEmbeddings)
    min_score: float = Field(0.3, ge=0, le=1)


class Subagents(Section):
    max_spawn_depth: int = Field(1, ge=0, le=5)
    max_children_per_agent: int = Field(5, ge=1)
    max_concurrent: int = Field(8, ge=1)
    run_timeout_seconds: float = Field(0, ge=0)
    model: ModelChoice | None = None
    allow_agents: tuple[Lower, ...] = ()


class AgentKeys(Section):
    skills: tuple[Lower, ...] | None = None
    memory_search: MemorySearch = Field(default_factory=MemorySearch)
    subagents: Subagents = Field(default_factory=Subagents)
    share_sessions: bool = False


class SessionTools(Section):
    visibility: Literal["self", "tree", "agent", "all"] = "all"


class AgentToAgent(Section):
    enabled: bool = True
    allow: tuple[Lower, ...] = ("*",)
    max_messages: int = Field(5, ge=1, le=50)


class ToolKeys(Section):
    sessions: SessionTools = Field(default_factory=SessionTools)
    agent_to_agent: AgentToAgent = Field(default_factory=AgentToAgent)


class SkillFolders(Section):
    extra_dirs: tuple[HomePath, ...] = ()


class SkillEntry(Section):
    enabled: bool = True


class Skills(Section):
    load: SkillFolders = Field(default_factory=SkillFolders)
    entries: dict[Lower, SkillEntry] = Field(default_factory=dict)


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


class RootKeys(Section):
    skills: Skills = Field(default_factory=Skills)
    mcp: Mcp = Field(default_factory=Mcp)
