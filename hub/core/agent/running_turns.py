"""What running turns have shown so far, for a watcher who comes late and for a Stop."""

from dataclasses import dataclass, field

from hub.core.agent.events import ModelProgressed, TextStreamed, TurnEvent
from hub.core.bus.events import Events


@dataclass
class _Reply:
    first: TurnEvent
    pieces: list[str] = field(default_factory=list)
    progress: ModelProgressed | None = None


class RunningTurns:
    def __init__(self, events: Events) -> None:
        self._replies: dict[int, _Reply] = {}
        events.subscribe(TurnEvent, self._note)

    def of(self, session: str) -> list[TurnEvent]:
        """The events that bring a new watcher up to date."""
        events: list[TurnEvent] = []
        for turn, reply in self._replies.items():
            if reply.first.caller.session == session:
                if reply.pieces:
                    events.append(TextStreamed(turn, reply.first.caller, "".join(reply.pieces)))
                if reply.progress:
                    events.append(reply.progress)
        return events

    def text(self, turn: int) -> str:
        """What the turn has streamed and not yet stored."""
        return "".join(self._replies[turn].pieces) if turn in self._replies else ""

    def _note(self, event: TurnEvent) -> None:
        if isinstance(event, TextStreamed):
            self._replies.setdefault(event.turn, _Reply(event)).pieces.append(event.text)
        elif isinstance(event, ModelProgressed):
            self._replies.setdefault(event.turn, _Reply(event)).progress = event
        else:
            self._replies.pop(event.turn, None)
