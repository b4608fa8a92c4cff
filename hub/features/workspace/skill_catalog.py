"""The skills that each caller has: listed in the prompt, and run with /skill."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from hub.core.agent.slash_commands import AskModel, Command, Reply
from hub.core.config.settings import Settings
from hub.core.dispatch.policy_service import Policy
from hub.core.errors import HubError, suggest
from hub.core.escaping import code_span
from hub.features.runtime.config import RuntimeToolKeys
from hub.features.workspace.config import AgentSkillKeys, SkillKeys
from hub.features.workspace.skills import Skill, find_skills
from hub.features.workspace.text_files import Unreadable
from tools.caller import Caller
from tools.translation import Strings

STRINGS = Strings(__file__)
MAX_DESCRIPTION = 250
_INTRODUCTION = (
    "## Skills\nWhen one fits the task, first read its file and follow it. "
    "In that file, {baseDir} means its folder."
)


@dataclass(frozen=True)
class SkillCatalog:
    settings: Settings
    policy: Policy

    @property
    def command(self) -> Command:
        return Command("skill", STRINGS["help.skill"], self._run, usage="[NAME [INPUT]]")

    def listing(self, agent: str, room: int) -> str:
        """Blocking. Past `room` bytes, descriptions go first, and then whole skills."""
        workspace = self.settings.workspace(agent)
        usable = [s for s in self._skills(agent) if s.for_model and not s.obstacle(self)]
        paths = [f"- {skill.name} ({_shown_path(skill.path, workspace)})" for skill in usable]
        room -= sum(len(path.encode()) + 1 for path in paths)
        while room < 0 and paths:
            room += len(paths.pop().encode()) + 1
        lines = []
        for done, (path, skill) in enumerate(zip(paths, usable, strict=False)):
            share = room // (len(paths) - done)
            about = skill.description[:MAX_DESCRIPTION].encode()[:share].decode(errors="ignore")
            room -= len(about.encode())
            lines.append(f"{path}: {about}" if about else path)
        if len(paths) < len(usable):
            lines.append(f"[{len(usable) - len(paths)} more; the person can list them with /skill]")
        return "\n".join([_INTRODUCTION, *lines]) if lines else ""

    def has_variable(self, name: str) -> bool:
        return bool(
            self.settings.env.get(name)
            or RuntimeToolKeys.of(self.settings.current.tools).exec.env.get(name)
        )

    def has_setting(self, key_path: str) -> bool:
        value = self.settings.current.model_dump(by_alias=True)
        for key in key_path.split("."):
            value = value.get(key, {}) if isinstance(value, dict) else {}
        return bool(value)

    def _skills(self, agent: str) -> list[Skill]:
        config, workspace = self.settings.current, self.settings.workspace(agent)
        folders = ["skills", ".agents/skills", *SkillKeys.of(config).skills.load.extra_dirs]
        only = AgentSkillKeys.of(config.agent(agent).settings).skills
        off = {
            name for name, entry in SkillKeys.of(config).skills.entries.items() if not entry.enabled
        }
        return [
            skill
            for skill in find_skills(workspace / folder for folder in folders)
            if skill.name.lower() not in off and (only is None or skill.name.lower() in only)
        ]

    async def _run(self, text: str, caller: Caller) -> Reply:
        say = caller.principal.say
        chosen = (
            AgentSkillKeys.of(self.settings.current.agent(caller.agent).settings).skills is not None
        )
        if not (caller.principal.owner or chosen or "read" in self.policy.allowed(caller)):
            raise HubError(say(STRINGS["skill.owner_only"]))
        return await asyncio.to_thread(self._use if text else self._list, text, caller)

    def _list(self, _: str, caller: Caller) -> Reply:
        say = caller.principal.say
        lines = []
        for skill in self._skills(caller.agent):
            if obstacle := skill.obstacle(self):
                lines.append(
                    f"- {code_span(skill.name)}: {say(STRINGS['skill.unavailable'])}, {obstacle}"
                )
            elif skill.for_people:
                lines.append(f"- {code_span(skill.name)}: {skill.description[:MAX_DESCRIPTION]}")
        return "\n".join(lines) or say(STRINGS["skill.none"])

    def _use(self, text: str, caller: Caller) -> Reply:
        say = caller.principal.say
        name, *rest = text.split(maxsplit=1)
        skills = {s.name.casefold(): s for s in self._skills(caller.agent) if s.for_people}
        skill = skills.get(name.casefold())
        if skill is None:
            missing = say(STRINGS["skill.unknown"], name=code_span(name))
            raise HubError(f"{missing} {suggest(name, skills)}")
        try:
            if not (obstacle := skill.obstacle(self)):
                request = rest[0] if rest else "(none)"
                return AskModel(
                    f"Follow the skill {skill.name}:\n\n{skill.instructions()}\n\nInput: {request}"
                )
        except Unreadable as error:
            obstacle = f"{skill.path.name} {error}"
        raise HubError(say(STRINGS["skill.unusable"], name=skill.name) + obstacle)


def _shown_path(path: Path, workspace: Path) -> str:
    return (path.relative_to(workspace) if path.is_relative_to(workspace) else path).as_posix()
