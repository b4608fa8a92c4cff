"""Slash commands about who may speak."""

from dataclasses import dataclass

from hub.core.agent.slash_commands import Command
from hub.core.errors import HubError
from hub.core.escaping import code_span
from hub.features.channels.linked_accounts import ActiveGroup, LinkedAccounts
from tools.caller import Caller


@dataclass(frozen=True)
class AccessCommands:
    people: LinkedAccounts

    def all(self) -> list[Command]:
        return [
            Command(
                "whoami", ("Show your id and standing", "查看你的身份"), self._whoami, urgent=True
            ),
            Command(
                "invite",
                ("Make a link code for a family member", "为家人生成绑定代码"),
                self._invite,
                usage="NAME",
                owner_only=True,
            ),
            Command(
                "activation",
                ("Turn the bot on or off in this group", "在本群启用或停用"),
                self._activation,
                usage="mention|always|off [NAME]",
                owner_only=True,
            ),
        ]

    async def _whoami(self, _: str, caller: Caller) -> str:
        person, address = caller.principal, caller.address
        who = code_span(person.id)
        lines = [
            person.say(f"You are {who}, an owner.", f"你是 {who}，身份是主人。")
            if person.owner
            else person.say(
                f"You are {who}, and not an owner, so most tools are closed to you (/tools). "
                "An owner can give you more with `toolsBySender`. If this is your own hub, run "
                "`nodehub link` on it and send me the code.",
                f"你是 {who}，不是主人，所以大多数工具不可用（/tools）。主人可以用 `toolsBySender` "
                "为你添加工具。如果这是你自己的中枢，请在上面运行 `nodehub link`，把代码发给我。",
            )
        ]
        if address.group:
            lines.append(person.say("This group is ", "本群是 ") + code_span(address.chat))
        return "\n".join(lines)

    async def _invite(self, name: str, caller: Caller) -> str:
        say = caller.principal.say
        if caller.address.group:
            raise HubError(say("Use /invite in a private chat.", "请在私聊中使用 /invite。"))
        code = self.people.invite(name[:60], owner=False)
        return say(
            f"Have them send me `{code}` in a private chat. It works once, within an hour.",
            f"请对方私聊发给我 `{code}`。只能用一次，一小时内有效。",
        )

    async def _activation(self, text: str, caller: Caller) -> str:
        say, address = caller.principal.say, caller.address
        mode, _, name = text.partition(" ")
        if not address.group or mode.lower() not in ("mention", "always", "off"):
            raise HubError(
                say(
                    "In a group, say /activation mention, always or off.",
                    "请在群里发送 /activation mention、always 或 off。",
                )
            )
        if mode.lower() == "off":
            self.people.deactivate(address.channel, address.chat)
            return say("Only the config applies to this group now.", "本群现在只按配置文件处理。")
        needs_mention = mode.lower() == "mention"
        earlier = self.people.group(address.channel, address.chat)
        name = name.strip()[:60] or (earlier.name if earlier else "")
        self.people.activate(ActiveGroup(address.channel, address.chat, name, needs_mention))
        if needs_mention:
            return say("I will answer here when I am mentioned.", "被提到时我会在本群回答。")
        return say("I will answer every message here.", "我会回答本群的每条消息。")
