"""Making sense of the tool calls of small models, without ever guessing at arguments."""

import json
import re
from collections.abc import Collection
from typing import Any

from hub.dispatch.dispatcher import new_call_id
from hub.policy.names import canonical
from hub.providers.request import Answer, RawCall
from hub.store.sessions import ToolCall

_WRAPPING = re.compile(r"</?tool_call>|```(?:json|tool_call)?")
_OPENINGS = ("<tool_call>", "```json{", "```json[", "```{", "```tool_call", '{"', '[{"')
MOST_CALLS = 32
# A call that ends the reply, in a model's own tags or begun as the whole reply's JSON.
_BOTCHED = re.compile(
    r"""(?:^<tool_call>\s*(?:\{\s*"name"\s*:\s*"|<function=)"""
    r"""|\A\s*\{\s*"name"\s*:\s*"(?=[a-z_]+"\s*,\s*"arguments"[^}]*\Z))"""
    r"(?P<name>\w+)(?:(?!</tool_call>|```).)*(?:</tool_call>\s*)?\Z",
    re.M | re.S,
)
_AS_TEXT = "Not run: this call was written as text, or was cut off. Make it as a real tool call."
_TOO_MANY = f"Not run, nor any after it: one reply can make {MOST_CALLS} calls. Make the rest now."
_CUT_OFF = (
    "Not run: the arguments were cut off or are not one JSON object. Nothing was changed. "
    "Send the whole call again; if it is long, do the work in smaller pieces."
)


def calls_in(answer: Answer, tool_names: Collection[str]) -> tuple[str, list[ToolCall]]:
    """The answer's text and its calls, without those that were only stuttered."""
    text, raw = answer.text, list(answer.calls)
    if not raw and (written := _written_calls(text, tool_names)):
        text, raw = "", written
    elif not raw and (botched := _BOTCHED.search(text)):
        call = ToolCall(
            key=new_call_id(), id="", name=botched["name"], arguments={}, problem=_AS_TEXT
        )
        return text[: botched.start()], [call]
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
    return text, [
        ToolCall(
            key=new_call_id(),
            id=wire_id,
            name=name,
            arguments=arguments or {},
            problem=_TOO_MANY if number >= MOST_CALLS else _CUT_OFF if arguments is None else None,
        )
        for number, (name, arguments, wire_id) in enumerate(read[: MOST_CALLS + 1])
    ]


def may_be_a_call(start: str) -> bool:
    """Whether a reply that begins so should be held back until it is whole."""
    start = "".join(start[:200].split())
    return any(start.startswith(opening) or opening.startswith(start) for opening in _OPENINGS)


def _values(text: str) -> list[Any] | None:
    """The JSON values that make up the whole of `text`."""
    values, rest = [], text.strip()
    try:
        while rest:
            value, end = json.JSONDecoder(strict=False).raw_decode(rest)
            values.append(value)
            rest = rest[end:].lstrip()
            if wrapping := re.match(rf"(?:(?:{_WRAPPING.pattern})\s*)+", rest):
                rest = rest[wrapping.end() :]
        # Half a surrogate pair is valid JSON, but cannot be stored or sent on.
        json.dumps(values, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return values


def _arguments(given: Any) -> dict[str, Any] | None:
    if not isinstance(given, str):
        return given if isinstance(given, dict) else {} if given is None else None
    values = _values(given)
    if values is None or any(value != values[0] for value in values):
        return None
    return _arguments(values[0]) if values else {}


def _written_calls(text: str, tool_names: Collection[str]) -> list[RawCall]:
    """Calls written as the whole reply. One quoted inside an explanation stays text."""
    text = text.strip()
    opening = _WRAPPING.match(text)
    values = _values(text[opening.end() :] if opening else text) or []
    calls = []
    for value in values[0] if len(values) == 1 and isinstance(values[0], list) else values:
        if not isinstance(value, dict) or not isinstance(value.get("name"), str):
            return []
        given = [value[key] for key in ("arguments", "parameters") if key in value]
        extra = value.keys() - {"name", "arguments", "parameters", "type", "id"}
        # A made-up name gets the dispatcher's answer, which lists the real ones.
        is_tool = canonical(value["name"]) in tool_names or re.fullmatch(
            "[a-z]+_[a-z_]+", value["name"]
        )
        if len(given) != 1 or extra or not is_tool:
            return []
        calls.append(RawCall("", value["name"], given[0]))
    return calls
