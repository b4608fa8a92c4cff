"""From a stored transcript, however interrupted, to a history that every provider accepts."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from hub.core.providers import tokens
from hub.core.store.sessions import Entry, Message, ToolCall

_INTERRUPTED = "Interrupted: this call has no result. It was not run again."
_AWAITED = "This call waits for the owner's approval. Its result will follow; do not repeat it."
_LATER = "The result of this call came later, and follows below."


@dataclass
class Step:
    """A user's message, or the model's with the results of its calls. It is kept or cut whole."""

    id: int
    turn: int
    messages: list[Message] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(tokens.in_message, self.messages))

    @property
    def is_question(self) -> bool:
        return self.messages[0].role == "user"


def repair(entries: Iterable[Entry], waiting_turns: Collection[int] = ()) -> list[Step]:
    """Give every call exactly one result, directly after it, and an id of its own."""
    steps: list[Step] = []
    unanswered: dict[str, ToolCall] = {}
    answered: set[str] = set()
    for entry in entries:
        message = entry.message
        if message.role != "tool":
            if message.text or message.calls or message.files:
                steps.append(Step(entry.id, entry.turn, [message]))
                unanswered.update((call.key, call) for call in message.calls)
        elif call := unanswered.pop(message.answers or "", None):
            answered.add(call.key)
            if call not in steps[-1].messages[0].calls:
                # The chat went on while this call waited, so it is told again where it ended.
                again = call.model_copy(update={"key": f"{call.key}-late"})
                steps.append(
                    Step(entry.id, entry.turn, [Message(role="assistant", calls=(again,))])
                )
                message = message.model_copy(update={"answers": again.key})
            steps[-1].messages.append(message)
    used: set[str] = set()
    for step in steps:
        first, *results = step.messages
        if first.calls:
            by_key = {result.answers: result for result in results}
            missing = _AWAITED if step.turn in waiting_turns else _INTERRUPTED
            step.messages = [
                first.model_copy(update={"calls": tuple(_tidy(c, used) for c in first.calls)}),
                *(
                    by_key.get(call.key)
                    or Message(
                        role="tool",
                        answers=call.key,
                        text=_LATER if call.key in answered else missing,
                    )
                    for call in first.calls
                ),
            ]
    return steps


def as_text(message: Message) -> str:
    """A message in plain words, for a summary."""
    calls = [f"[called {call.name} {_arguments(call)}]" for call in message.calls]
    text = f"[result] {message.text}" if message.role == "tool" else message.text
    return "\n".join(filter(None, [text, *calls]))


def without_calls(message: Message) -> Message:
    """Calls are told as the user's words, or the model would imitate how they are written."""
    if message.role == "tool":
        return Message(role="user", text=f"The result:\n{message.text}", files=message.files)
    calls = [f"You called {call.name} {_arguments(call)}." for call in message.calls]
    role = "user" if calls else message.role
    return Message(role=role, text="\n".join(calls) or message.text, files=message.files)


def _arguments(call: ToolCall) -> str:
    return json.dumps(call.arguments, ensure_ascii=False)


def _tidy(call: ToolCall, used: set[str]) -> ToolCall:
    """Small models reuse ids and invent names, and strict providers refuse both."""
    usable = call.id not in used and re.fullmatch(r"[\w.:-]{1,100}", call.id, re.ASCII)
    wire_id = call.id if usable else f"call_{call.key}"
    used.add(wire_id)
    name = re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "unnamed"
    return call.model_copy(update={"id": wire_id, "name": name})
