"""Slash commands: what one is, and how a message is told to be one."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hub.core.agent.turns import Inbound, TurnResult
from hub.core.errors import HubError, suggest
from tools.caller import Caller
from tools.translation import Strings, Text

STRINGS = Strings(__file__)
_COMMAND = re.compile(r"\s*[/／]([a-z][a-z_-]*)(?:@\w+)?(?:\s+(.*))?", re.I | re.S)


@dataclass(frozen=True)
class UseTool:
    """Answer with this tool's result. It passes the dispatcher, and needs no model."""

    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class AskModel:
    """Take an ordinary turn with this text."""

    text: str


Reply = str | TurnResult | UseTool | AskModel


@dataclass(frozen=True)
class Command:
    name: str
    help: Text
    run: Callable[[str, Caller], Awaitable[Reply]]
    """Gets the text after the name. It may raise HubError."""
    usage: str = ""
    owner_only: bool = False
    urgent: bool = False
    """Runs at once, ahead of the session's queue, and so may only reply with text."""


class SlashCommands:
    def __init__(self) -> None:
        self.all: dict[str, Command] = {}

    def add(self, *commands: Command) -> None:
        self.all.update((command.name, command) for command in commands)

    def is_urgent(self, inbound: Inbound) -> bool:
        parsed = parse(inbound)
        return parsed is not None and parsed[0] in self.all and self.all[parsed[0]].urgent

    async def run(self, name: str, text: str, caller: Caller) -> Reply:
        say = caller.principal.say
        command = self.all.get(name)
        if command is None:
            hint = suggest(f"/{name}", [f"/{known}" for known in self.all])
            raise HubError(say(STRINGS["command.unknown"], name=name, hint=hint))
        if command.owner_only and not caller.principal.owner:
            raise HubError(say(STRINGS["command.owner_only"], name=name))
        return await command.run(text, caller)


def parse(inbound: Inbound) -> tuple[str, str] | None:
    """A command's name and the rest. "/etc/hosts is what?" is an ordinary message."""
    found = _COMMAND.fullmatch(inbound.text) if inbound.from_person else None
    return (found[1].lower(), (found[2] or "").strip()) if found else None
