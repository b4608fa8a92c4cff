"""Turns a message's sender into a caller of the agent."""

import re

from hub.core.config.settings import Settings
from hub.core.escaping import visible
from hub.features.channels.access_rules import Access
from hub.features.channels.agent_routing import agent_for, session_for
from hub.features.channels.bridge import Incoming
from hub.features.channels.names_and_ids import platform_of
from hub.features.channels.store import ChatStore
from tools.caller import Address, Caller, Language, Principal

_CHINESE = re.compile("[\u4e00-\u9fff]")
_SENTENCE = re.compile(r"[A-Za-z],? [A-Za-z']+,? [A-Za-z]")


def address_of(channel: str, message: Incoming) -> Address:
    return Address(
        channel=channel,
        chat=message.chat,
        thread=message.thread,
        reply_to=message.id if message.quote else None,
        group=message.group,
    )


class Senders:
    def __init__(self, settings: Settings, access: Access, chat_store: ChatStore) -> None:
        self._settings = settings
        self._access = access
        self._chat_store = chat_store

    def of(self, channel: str, message: Incoming) -> Caller:
        platform = platform_of(channel)
        agent = agent_for(self._settings.current, channel, message)
        return Caller(
            principal=Principal(
                surface=platform,
                sender=message.sender,
                owner=self._access.is_owner(platform, message.sender),
                name=" ".join(visible(message.name).split())[:60],
                language=self.language(channel, message),
            ),
            agent=agent,
            session=session_for(agent, channel, message),
            address=address_of(channel, message),
        )

    def language(self, channel: str, message: Incoming) -> Language:
        """A photo, a command or an "ok" shows no language, so the sender's last one holds."""
        if (chosen := self._settings.current.language) != "auto":
            return chosen
        if _CHINESE.search(message.text) or message.locale.startswith("zh"):
            return "zh"
        if _SENTENCE.search(message.text) and not message.text.startswith("/"):
            return "en"
        return self._chat_store.sender(channel, message.sender).language
