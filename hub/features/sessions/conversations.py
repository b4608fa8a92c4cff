"""Sessions and their transcripts, as the session tools show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count, islice
from typing import Any

from hub.core.agent.history_repair import as_text
from hub.core.agent.turn_queue import TurnQueue
from hub.core.config.settings import Settings
from hub.core.providers.budget import Usage
from hub.core.providers.catalog import Catalog
from hub.core.store.sessions import Session, Sessions
from hub.features.sessions.visibility import Visibility
from tools.caller import Call
from tools.contract import Refused
from tools.sessions.list_and_history import Conversation, HistoryEntry, Kind

_PAGE = 200
_KINDS: dict[str, Kind] = {"subagent": "subagent", "cron": "cron", "hook": "hook", "node": "node"}


@dataclass(frozen=True)
class Conversations:
    settings: Settings
    sessions: Sessions
    queue: TurnQueue
    models: Catalog
    usage: Usage
    visibility: Visibility

    def visible(self, call: Call) -> Iterator[Conversation]:
        return (
            Conversation(
                key=session.key,
                agent=session.agent,
                kind=_kind(session),
                channel=session.caller.address.channel,
                # A title is the start of the first message.
                label=self.settings.mask(session.title)
                if "session_history" in call.allowed
                else "",
                updated=session.updated,
                busy=self.queue.is_busy(session.key),
            )
            for session in self.visibility.readable(call)
        )

    def history(
        self, call: Call, key: str, limit: int, offset: int, *, tools: bool
    ) -> list[HistoryEntry]:
        newest = self._newest_first(self.visibility.resolve(call, key), tools=tools)
        page = list(islice(newest, offset, offset + limit))
        return [HistoryEntry(said.role, self.settings.mask(said.text)) for said in reversed(page)]

    def status(self, call: Call, key: str) -> dict[str, Any]:
        key = self.visibility.resolve(call, key)
        session, zone = self.sessions.get(key), self.settings.current.timezone
        agent = session.agent if session else key.split(":")[1]
        in_use = call.model if key == call.session else None
        spent = self.usage.of_session(key)
        return {
            "time": f"{datetime.now(zone):%A %Y-%m-%d %H:%M:%S %z} ({zone.key})",
            "sessionKey": key,
            "agent": agent,
            "model": (session and session.model) or in_use or self.models.primary(agent) or "none",
            "running": self.queue.is_busy(key),
            "inputTokens": spent.input,
            "outputTokens": spent.output,
            "costUsd": round(spent.cost, 4),
        }

    def switch_model(self, call: Call, key: str, model: str) -> None:
        if not call.principal.owner or call.principal.via:
            raise Refused("Only an owner can switch the model; they can use /model.")
        key = self.visibility.resolve(call, key, write=True)
        ref = None if model.lower() == "default" else self.models.describe(model).ref
        if key == call.session:
            self.sessions.touch(call.caller)
        self.sessions.set_model(key, ref)

    def _newest_first(self, key: str, *, tools: bool) -> Iterator[HistoryEntry]:
        for offset in count(0, _PAGE):
            entries = self.sessions.transcript(key, _PAGE, offset)
            for message in (entry.message for entry in reversed(entries)):
                if tools:
                    yield HistoryEntry(message.role, as_text(message))
                elif message.role != "tool" and (message.text or message.files):
                    files = (f"[{file.mime}]" for file in message.files)
                    yield HistoryEntry(message.role, " ".join([message.text, *files]).strip())
            if len(entries) < _PAGE:
                return


def _kind(session: Session) -> Kind:
    name = session.key.split(":", 2)[-1]
    if name == "main":
        return "main"
    return _KINDS.get(name.partition(":")[0], "group" if session.caller.address.group else "other")
