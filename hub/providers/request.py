"""One request to a model and its answer, in terms that need no SDK."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from hub.dispatch.toolbox import ToolSchema
from hub.errors import HubError
from hub.store.sessions import Message, Thought

Phase = Literal["loading", "reading", "thinking", "writing"]
Trouble = Literal["passing", "too_long", "no_tools", "rejected", "lasting"]


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    """Every call in them is followed by its result, and every picture is to be shown."""
    tools: Sequence[ToolSchema] = ()
    max_tokens: int | None = None
    temperature: float | None = None
    tool_choice: Literal["auto", "required", "none"] = "auto"
    """A wish: it is passed on only to servers that take it."""
    think: bool = True
    """False asks a local server to skip the model's reasoning."""


@dataclass(frozen=True)
class RawCall:
    id: str
    name: str
    arguments: str | dict[str, Any] | None


@dataclass(frozen=True)
class Spent:
    input: int
    output: int
    cached: int = 0
    cost: float = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class Answer:
    text: str
    calls: Sequence[RawCall]
    thoughts: Sequence[Thought]
    cut_off: bool
    spent: Spent
    finished: bool = True
    """Whether the server said that the model had ended by itself."""


class ModelError(HubError):
    def __init__(self, message: str, trouble: Trouble, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.retry_after = retry_after
