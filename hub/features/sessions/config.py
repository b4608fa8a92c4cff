"""Config keys of sessions and sub-agents."""

from typing import Literal

from pydantic import Field

from hub.core.config.field_types import Lower
from hub.core.config.models import ModelChoice
from hub.core.config_section import AgentKeys, Section, ToolKeys


class Subagents(Section):
    max_spawn_depth: int = Field(1, ge=0, le=5)
    max_children_per_agent: int = Field(5, ge=1)
    max_concurrent: int = Field(8, ge=1)
    run_timeout_seconds: float = Field(0, ge=0)
    model: ModelChoice | None = None
    allow_agents: tuple[Lower, ...] = ()


class SessionTools(Section):
    visibility: Literal["self", "tree", "agent", "all"] = "all"


class AgentToAgent(Section):
    enabled: bool = True
    allow: tuple[Lower, ...] = ("*",)
    max_messages: int = Field(5, ge=1, le=50)


class SessionToolKeys(ToolKeys):
    sessions: SessionTools = Field(default_factory=SessionTools)
    agent_to_agent: AgentToAgent = Field(default_factory=AgentToAgent)


class SessionAgentKeys(AgentKeys):
    subagents: Subagents = Field(default_factory=Subagents)
    share_sessions: bool = False
