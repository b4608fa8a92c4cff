"""What a turn tells its watchers. Replies and approval requests travel through the outbox."""

from dataclasses import dataclass

from hub.core.agent.turns import TurnResult
from hub.core.dispatch.outcome import Outcome
from hub.core.escaping import describe_call
from hub.core.providers.request import Phase
from hub.core.store.sessions import ToolCall
from tools.caller import Caller


@dataclass(frozen=True)
class TurnEvent:
    turn: int
    caller: Caller


@dataclass(frozen=True)
class TurnStarted(TurnEvent):
    """Also sent when a turn goes on after an approval or a restart."""


@dataclass(frozen=True)
class ModelProgressed(TurnEvent):
    """The model is at work. Sent at most once a second, and at least every five."""

    phase: Phase
    share: float | None = None
    """How much of the prompt it has read, from 0 to 1, where its server tells."""


@dataclass(frozen=True)
class TextStreamed(TurnEvent):
    text: str


@dataclass(frozen=True)
class TextDropped(TurnEvent):
    """The model broke off, so what it streamed since the last tool call does not count."""


@dataclass(frozen=True)
class ToolStarted(TurnEvent):
    call: ToolCall

    @property
    def line(self) -> str:
        return describe_call(self.call.name, self.call.arguments)


@dataclass(frozen=True)
class ToolFinished(TurnEvent):
    call: ToolCall
    outcome: Outcome
    by_model: bool = True
    """False for a command such as /run, whose reply is this outcome."""


@dataclass(frozen=True)
class TurnPaused(TurnEvent):
    approval_id: str


@dataclass(frozen=True)
class TurnEnded(TurnEvent):
    ending: TurnResult


@dataclass(frozen=True)
class SessionStopped:
    session: str
