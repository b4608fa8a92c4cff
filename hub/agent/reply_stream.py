"""Showing a reply while the model writes it."""

from hub.agent import tool_call_repair
from hub.agent.events import TextDropped, TextStreamed
from hub.agent.reply_text import SILENCE_TOKENS
from hub.agent.turns import Turn
from hub.bus.events import Events
from hub.providers.client import Listener


class ReplyStream(Listener):
    """Publishes text, except while it may turn out to be a tool call or a silent reply."""

    def __init__(self, events: Events, turn: Turn) -> None:
        self._events = events
        self._turn = turn
        self._held = ""
        self._flowing = False

    def text(self, piece: str) -> None:
        self._held += piece
        if not self._flowing:
            start = self._held.lstrip()
            if tool_call_repair.may_be_a_call(start) or any(
                word.startswith(start.rstrip()) for word in SILENCE_TOKENS
            ):
                return
            self._held, self._flowing = start, True
        if self._held:
            self._events.publish(TextStreamed(self._turn.id, self._turn.caller, self._held))
        self._held = ""

    def start_over(self) -> None:
        if self._flowing:
            self._events.publish(TextDropped(self._turn.id, self._turn.caller))
        self._held, self._flowing = "", False
