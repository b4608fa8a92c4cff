"""Config keys of skills."""

from pydantic import Field

from hub.core.config.field_types import HomePath, Lower
from hub.core.config_section import AgentKeys, RootKeys, Section


class SkillFolders(Section):
    extra_dirs: tuple[HomePath, ...] = ()


class SkillEntry(Section):
    enabled: bool = True


class Skills(Section):
    load: SkillFolders = Field(default_factory=SkillFolders)
    entries: dict[Lower, SkillEntry] = Field(default_factory=dict)


class SkillKeys(RootKeys):
    skills: Skills = Field(default_factory=Skills)


class AgentSkillKeys(AgentKeys):
    skills: tuple[Lower, ...] | None = None
