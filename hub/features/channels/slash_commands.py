"""Slash commands about who may speak."""

from dataclasses import dataclass

from hub.core.agent.slash_commands import Command
from hub.core.errors import HubError
from hub.core.escaping import code_span
from hub.features.channels.linked_accounts import ActiveGroup, LinkedAccounts
from tools.caller import Caller
from tools.translation import Strings

STRINGS = Strings(__file__)


@dataclass(frozen=True)
class AccessCommands:
    people: LinkedAccounts

    def all(self) -> list[Command]:
        return [
            Command("whoami", STRINGS["help.whoami"], self._whoami, urgent=True),
            Command(
                "invite",
                STRINGS["help.invite"],
                self._invite,
                usage="NAME",
                owner_only=True,
            ),
            Command(
                "activation",
                STRINGS["help.activation"],
                self._activation,
                usage="mention|always|off [NAME]",
                owner_only=True,
            ),
        ]

    async def _whoami(self, _: str, caller: Caller) -> str:
        person, address = caller.principal, caller.address
        who = code_span(person.id)
        lines = [
            person.say(STRINGS["whoami.owner"], who=who)
            if person.owner
            else person.say(STRINGS["whoami.guest"], who=who)
        ]
        if address.group:
            lines.append(person.say(STRINGS["whoami.group"]) + code_span(address.chat))
        return "\n".join(lines)

    async def _invite(self, name: str, caller: Caller) -> str:
        say = caller.principal.say
        if caller.address.group:
            raise HubError(say(STRINGS["invite.private_only"]))
        code = self.people.invite(name[:60], owner=False, made_by=caller.principal.holder)
        return say(STRINGS["invite.code"], code=code)

    async def _activation(self, text: str, caller: Caller) -> str:
        say, address = caller.principal.say, caller.address
        mode, _, name = text.partition(" ")
        if not address.group or mode.lower() not in ("mention", "always", "off"):
            raise HubError(say(STRINGS["activation.usage"]))
        if mode.lower() == "off":
            self.people.deactivate(address.channel, address.chat)
            return say(STRINGS["activation.off"])
        needs_mention = mode.lower() == "mention"
        earlier = self.people.group(address.channel, address.chat)
        name = name.strip()[:60] or (earlier.name if earlier else "")
        self.people.activate(ActiveGroup(address.channel, address.chat, name, needs_mention))
        if needs_mention:
            return say(STRINGS["activation.mention"])
        return say(STRINGS["activation.always"])
