"""How a tool call ended."""

from dataclasses import dataclass
from typing import Literal

from tools.caller import Record
from tools.contract import Result

Status = Literal[
    "done",
    "failed",
    "invalid",  # the arguments do not fit
    "denied",  # no such tool for this caller
    "refused",  # by a setting, by an owner, or because nobody answered
    "waiting",  # for an owner's approval
    "stopped",
    "unknown",  # the hub went down while it ran
]


class Outcome(Record):
    status: Status
    result: Result
    """Unless the call is done, its text says what went wrong and what to do."""
    code: str = ""
    approval_id: str | None = None

    @classmethod
    def of(cls, status: Status, text: str, code: str = "") -> "Outcome":
        return cls(status=status, result=Result(text=text), code=code or status)

    @property
    def ok(self) -> bool:
        return self.status == "done"

    @property
    def text(self) -> str:
        return self.result.text


UNKNOWN = Outcome.of(
    "unknown",
    "Outcome unknown: the hub stopped while this call ran. It was not run again. "
    "Check whether it took effect before repeating it.",
)
STOPPED = Outcome.of("stopped", "Stopped before it finished; it may have had some effect.")


@dataclass(frozen=True)
class CallEnded:
    id: str
    tool: str
    outcome: Outcome
