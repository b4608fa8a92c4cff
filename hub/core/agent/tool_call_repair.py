"""Making sense of the tool calls of small models, without ever guessing at arguments."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from hub.core.agent import reasoning, text_tool_calls
from hub.core.dispatch.dispatcher import new_call_id
from hub.core.json_input import count_values
from hub.core.providers.request import Answer, RawCall
from hub.core.store.sessions import ToolCall

MOST_CALLS = 32
# In all the calls of one reply. Each value is stored, and read again at every later step.
MOST_VALUES = 20_000
_AS_TEXT = "Not run: this call was written as text, or was cut off. Make it as a real tool call."
_TOO_MANY = f"Not run, nor any after it: one reply can make {MOST_CALLS} calls. Make the rest now."
_TOO_LARGE = (
    f"Not run: the calls of one reply can hold {MOST_VALUES:,} JSON values in all. "
    "Nothing was changed. Do the work in smaller pieces."
)
_CUT_OFF = (
    "Not run: the arguments were cut off or are not one JSON object. Nothing was changed. "
    "Send the whole call again; if it is long, do the work in smaller pieces."
)


def calls_in(answer: Answer, tool_names: Collection[str]) -> tuple[str, list[ToolCall]]:
    """The answer's text, without reasoning, and its calls, without those only stuttered."""
    text, raw = reasoning.read(answer.text).text or _final(answer), list(answer.calls)
    if not raw and (written := _written(answer.text, tool_names)):
        text, raw = "", written
    elif botched := text_tool_calls.botched(text):
        # Beside real calls, it is a copy that the server left in the text.
        text, name = text[: botched[0]], botched[1]
        if not raw:
            call = ToolCall(key=new_call_id(), id="", name=name, arguments={}, problem=_AS_TEXT)
            return text, [call]
    read: list[tuple[str, dict[str, Any] | None, str]] = []
    for each in raw:
        # A stream that ended before the arguments began must not count as "no arguments".
        lost = not answer.finished and each is raw[-1] and not each.arguments
        made = (each.name.removeprefix("functions."), None if lost else _arguments(each.arguments))
        if not read or read[-1][:2] != made:
            read.append((*made, each.id))
    half = len(read) // 2
    if [call[:2] for call in read[:half]] == [call[:2] for call in read[half:]]:
        read = read[:half]
    return text, list(_within_limits(read))


def _within_limits(read: list[tuple[str, dict[str, Any] | None, str]]) -> Iterator[ToolCall]:
    room = MOST_VALUES
    for number, (name, arguments, wire_id) in enumerate(read[: MOST_CALLS + 1]):
        problem = _TOO_MANY if number >= MOST_CALLS else _CUT_OFF if arguments is None else None
        if (size := count_values(arguments, room)) > room:
            arguments, problem = None, problem or _TOO_LARGE
        else:
            room -= size
        yield ToolCall(
            key=new_call_id(), id=wire_id, name=name, arguments=arguments or {}, problem=problem
        )


def _final(answer: Answer) -> str:
    """After a `<think>` that is never closed, servers take the answer for reasoning too."""
    thought = "".join(part.text for part in answer.parts if part.kind == "thinking")
    is_final = thought.rstrip().lower().endswith("</final>") and not answer.calls
    return reasoning.read(f"<think>\n{thought}").text if is_final else ""


def _written(reply: str, tool_names: Collection[str]) -> list[RawCall]:
    """From the reply as it came, because tags inside an argument belong to that argument."""
    return text_tool_calls.whole_reply(reply, tool_names) or text_tool_calls.whole_reply(
        reasoning.after_first_block(reply), tool_names
    )


def _arguments(given: Any) -> dict[str, Any] | None:
    if isinstance(given, str):
        values = text_tool_calls.json_values(given)
        if values is None or any(value != values[0] for value in values[1:]):
            return None
        return _arguments(values[0]) if values else {}
    if isinstance(given, dict) and count_values(given, MOST_VALUES) > MOST_VALUES:
        return given  # It will be dropped, so it needs no check.
    try:
        # Half a surrogate pair is valid JSON, but cannot be stored or sent on.
        json.dumps(given, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return given if isinstance(given, dict) else {} if given is None else None
