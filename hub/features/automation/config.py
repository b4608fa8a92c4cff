"""Config keys of jobs, hooks and rules."""

from datetime import datetime, time
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, field_validator, model_validator

from hub.core.config_section import (
    AgentKeys,
    RootKeys,
    Section,
)
from hub.core.errors import suggest
from hub.core.policy.block import AllowList
from hub.core.policy.names import BUILT_IN, canonical
from hub.features.home_assistant.config import HomeAssistantKeys, Token
from tools.automation.openclaw import as_template, target
from tools.automation.schedule import Seconds
from tools.automation.spec import MAX_STEPS, Action, Step, Trigger, check_hook_name
from tools.automation.zones import zone_named

TimeOfDay = Annotated[str, Field(pattern=r"^(([01]?\d|2[0-3]):[0-5]\d|24:00)$")]


class ConfiguredRule(Section):
    name: str = Field(min_length=1, max_length=80)
    when: Trigger
    condition: str | None = Field(None, alias="if")
    debounce: Seconds = 0
    cooldown: Seconds = 0
    max_per_hour: int | None = Field(None, ge=1)
    once: bool = False
    until: str | None = None
    steps: tuple[Step, ...] = Field((), max_length=MAX_STEPS)
    text: str | None = None
    prompt: str | None = None
    to: str | None = None
    model: str | None = None
    agent: str | None = None
    enabled: bool = True

    @field_validator("until")
    @classmethod
    def _is_a_date(cls, text: str | None) -> str | None:
        """Words such as "tomorrow" would mean something else each time that the file is read."""
        try:
            if text is not None and not 1970 < datetime.fromisoformat(text).year < 9999:
                raise ValueError
        except ValueError:
            raise ValueError('write a date, such as "2027-03-01" or "2027-03-01T08:00".') from None
        return text

    def end(self, zone: ZoneInfo) -> float | None:
        if self.until is None:
            return None
        end = datetime.fromisoformat(self.until)
        if len(self.until) <= len("2027-03-01"):
            end = datetime.combine(end, time(23, 59, 59))
        return end.replace(tzinfo=end.tzinfo or zone).timestamp()

    @property
    def action(self) -> Action:
        return Action(**{name: getattr(self, name) for name in Action.model_fields})

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        self.when.check_entity()
        self.action.check()
        for step in (step for step in self.steps if step.tool):
            if "__" not in step.tool and canonical(step.tool) not in (*BUILT_IN, "nodes"):
                raise ValueError(f'there is no tool "{step.tool}". {suggest(step.tool, BUILT_IN)}')
        if self.action.empty:
            raise ValueError("say what the rule does: steps, text or prompt.")
        return self


class Match(Section):
    path: Annotated[str, AfterValidator(lambda path: check_hook_name(path.strip("/").lower()))]


class Mapping(Section):
    """OpenClaw's way to give `hooks.token` a path of its own."""

    match: Match
    id: str | None = None
    name: str | None = None
    kind: Literal["agent", "wake"] = Field("agent", alias="action")
    message_template: str | None = None
    text_template: str | None = None
    agent_id: str | None = None
    wake_mode: Literal["now", "next-heartbeat"] = "now"
    deliver: bool = True
    channel: str | None = None
    to: str | None = None
    model: str | None = None

    @property
    def action(self) -> Action:
        template = self.message_template or self.text_template
        return Action(
            prompt=template and as_template(template),
            to=target(self.channel, self.to) if self.deliver else "none",
            model=self.model,
        )

    @model_validator(mode="after")
    def _can_be_filled_in(self) -> Self:
        self.action.check()
        return self


class Hooks(Section):
    enabled: bool = True
    token: Token | None = None
    path: str = Field("/hooks", pattern=r"^(/[\w-]+)+$")
    tools: AllowList = ()
    allowed_agent_ids: tuple[str, ...] = ("*",)
    allow_request_session_key: bool = False
    max_body_bytes: int = Field(256 * 1024, ge=1, le=2 * 1024 * 1024)
    per_minute: int = Field(60, ge=1, le=6000)
    mappings: tuple[Mapping, ...] = ()

    @model_validator(mode="after")
    def _mappings_can_be_reached(self) -> Self:
        if self.mappings and not self.token:
            raise ValueError("mappings are opened by hooks.token. Set it.")
        _refuse_twins([mapping.match.path for mapping in self.mappings])
        return self


class Cron(Section):
    enabled: bool = True


class Location(Section):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class ActiveHours(Section):
    start: TimeOfDay
    end: TimeOfDay
    timezone: str | None = None

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        return None if name in (None, "user", "local") else zone_named(str(name)).key


class Heartbeat(Section):
    every: Seconds = 0
    prompt: str = (
        "This is a periodic check. Do what HEARTBEAT.md in your workspace asks for, if it exists."
        " If nothing needs the owner's attention, answer only HEARTBEAT_OK."
    )
    target: str | None = None
    to: str | None = None
    model: str | None = None
    active_hours: ActiveHours | None = None

    @property
    def action(self) -> Action:
        condition = None
        if hours := self.active_hours:
            start, end = hours.start.zfill(5), hours.end.zfill(5)
            condition = f"now.time >= '{start}' {'and' if start < end else 'or'} now.time < '{end}'"
        to = "none" if self.target == "none" else target(self.target, self.to)
        return Action(prompt=self.prompt, to=to, model=self.model, condition=condition)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if 0 < self.every < 1:
            raise ValueError("every must be at least one second, or 0 for no heartbeat.")
        self.action.check()
        return self


def _refuse_twins(names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise ValueError(f'"{max(names, key=names.count)}" is used twice. Rename one.')


class AutomationKeys(RootKeys):
    hooks: Hooks = Field(default_factory=Hooks)
    cron: Cron = Field(default_factory=Cron)
    location: Location | None = None
    rules: tuple[ConfiguredRule, ...] = ()

    @field_validator("rules")
    @classmethod
    def _have_their_own_names(cls, rules: tuple[ConfiguredRule, ...]) -> tuple[ConfiguredRule, ...]:
        _refuse_twins([rule.name.casefold() for rule in rules])
        return rules

    @model_validator(mode="after")
    def _tokens_differ(self) -> Self:
        """Sharing the gateway's token would make an owner of whoever holds the other."""
        assist = HomeAssistantKeys.of(self).home_assistant.assist
        gateway = getattr(self, "gateway", None)
        tokens = [self.hooks.token, assist and assist.token, gateway and gateway.auth.token]
        given = [token for token in tokens if token]
        if len(set(given)) < len(given):
            raise ValueError(
                "gateway.auth.token, hooks.token and homeAssistant.assist.token must all differ."
            )
        return self


class HeartbeatKeys(AgentKeys):
    heartbeat: Heartbeat = Field(default_factory=Heartbeat)
