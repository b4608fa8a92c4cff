"""Tool calls that a model wrote as text, because its server does not know the model's format.

Every scan here takes time in proportion to the reply's length.
"""

import ast
import json
import re
import warnings
from collections.abc import Collection
from typing import Any

from hub.core.agent.reasoning import CODE
from hub.core.policy.names import canonical
from hub.core.providers.request import RawCall

_OPEN = r"<tool_call>|<\|tool_call\|?>|<\|python_tag\|>|\[TOOL_CALLS\]|<start_function_call>"
_CLOSE = r"</tool_call>|<tool_call\|>|<end_function_call>|</function>|<\|(?:eo[mt]_id|im_end)\|>"
_FENCE = r"```(?:json|tool_call|tool_code)?"
_WRAPPING = re.compile(rf"(?:{_OPEN}|{_CLOSE}|{_FENCE}|[\s;,])*+")
_NAME = r"[\w.-]{1,64}+"
_TAGGED = re.compile(rf"\s*(?:{_OPEN}|<function=|```tool_c)")
_OPENINGS = (
    *("<tool_call>", "<|tool_call", "<|python_tag|>", "[TOOL_CALLS]", "<start_function_call>"),
    *("<function=", "```json{", "```json[", "```{", "```[", "```tool_c", '{"', '[{"'),
)
_LIST_OF_CALLS = re.compile(r"\[[\w.]{1,64}(?:\(|\Z)")

_NAME_THEN_JSON = re.compile(
    rf"(?:<function=({_NAME})>|({_NAME})(?:\[CALL_ID\]\w{{1,64}})?(?:\[ARGS\])?)\s*(?=\{{)"
)
_XML_CALL = re.compile(rf"<function=({_NAME})>")
_XML_ARGUMENT = re.compile(rf"\s*<parameter=({_NAME})>\n?(.*?)\n?</parameter>", re.S)
_XML_END = re.compile(r"\s*</function>\s*</tool_call>")
_GEMMA_CALL = re.compile(rf"call:({_NAME})(?=\{{)")
_GEMMA_PART = re.compile(
    r"""(?P<quote><escape>|<\|"\|>)(?P<text>.*?)(?P=quote)|(?P<key>[A-Za-z_][\w-]*+)(?=\s*:)"""
    r"""|"(?:[^"\\]|\\.)*+"|[\w.+-]++|\s++|[][{}:,]""",
    re.S,
)
_PYTHON_CALL = re.compile(r"\[?\s*[\w.]{1,64}\(")
_LONGEST_PYTHON = 100_000
# Reading these one by one is slow, so a reply with more of them is taken for garbled.
_MOST_CALLS = 2000
_MOST_GEMMA_PARTS = 50_000
_CONSTANTS = {"true": True, "false": False, "null": None}

_MARKER = re.compile(
    r"(?=[`~<\[]|(?m:^)[ \t]| [<\[])"  # Trying every alternative at every letter is much slower.
    rf"(?:(?P<marker>(?:(?m:^)|(?<=[.!?:。！？：])) ?(?:{_OPEN}|(?=<function=)|(?m:^)```tool_c\w+))"
    rf"|{CODE})"
)
_CALLED = re.compile(
    rf"""\s*+\[?\s*+(?:\{{\s*+["']name["']\s*:\s*["']|<function=|call:|(?:print\()?"""
    rf"(?={_NAME}(?:[({{]|\[[AC]|\s*<arg_key>)))(?P<name>\w{{1,64}})"
)
_CUT_OFF_JSON = re.compile(
    r'\s*\{\s*"name"\s*:\s*"(?P<name>[a-z_]{1,64})"\s*,\s*"(?:arguments|parameters)"[^}]*+\Z'
)
_CLOSER = re.compile(rf"{_CLOSE}|\n```")
_JSON = json.JSONDecoder(strict=False)


def whole_reply(text: str, tool_names: Collection[str]) -> list[RawCall]:
    """Calls written as the whole reply. One quoted inside an explanation stays text."""
    tagged, at = bool(_TAGGED.match(text)), _skip(text, 0)
    calls: list[RawCall] = []
    try:
        if _PYTHON_CALL.match(text, at) and (tagged or text[at] == "["):
            calls = _python_calls(text[at:])
            return calls if tagged or all(canonical(c.name) in tool_names for c in calls) else []
        while at < len(text):
            more, end = _next_calls(text, at, tagged)
            calls += more
            if len(calls) > _MOST_CALLS:
                return []
            at = _skip(text, end)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return []
    # A made-up name gets the dispatcher's answer, which lists the real ones.
    are_tools = all(
        canonical(call.name) in tool_names or re.fullmatch("[a-z]+_[a-z_]+", call.name)
        for call in calls
    )
    return calls if tagged or are_tools else []


def botched(text: str) -> tuple[int, str] | None:
    """Where a call begins that is cut off, garbled or mixed with words, and the tool's name."""
    if cut_off := _CUT_OFF_JSON.match(text):
        return 0, cut_off["name"]
    for found in _MARKER.finditer(text):
        if found["marker"] is not None and (called := _CALLED.match(text, found.end())):
            *closed, rest = _CLOSER.split(text[found.end() :])
            is_explained = found.start() and closed and rest.strip() and not _TAGGED.match(rest)
            return None if is_explained else (found.start(), called["name"])
    return None


def before_any(start: str) -> str:
    """The part of an unfinished reply that cannot turn out to be a call."""
    if may_be_a_call(start):
        return ""
    markers = (found for found in _MARKER.finditer(start) if found["marker"] is not None)
    return start[: next((found.start() for found in markers), None)]


def may_be_a_call(start: str) -> bool:
    """Whether a reply that begins so should be held back until it is whole."""
    start = "".join(start[:200].split())
    return bool(_LIST_OF_CALLS.match(start)) or any(
        start.startswith(opening) or opening.startswith(start) for opening in _OPENINGS
    )


def json_values(text: str) -> list[Any] | None:
    """The JSON values that make up the whole of `text`."""
    values, at = [], len(text) - len(text.lstrip())
    try:
        while at < len(text):
            value, end = _JSON.raw_decode(text, at)
            values.append(value)
            if len(values) > _MOST_CALLS:
                return None
            at = _skip(text, end)
    except (ValueError, RecursionError):
        return None
    return values


def _skip(text: str, at: int) -> int:
    wrapping = _WRAPPING.match(text, at)
    return wrapping.end() if wrapping else at


def _next_calls(text: str, at: int, tagged: bool) -> tuple[list[RawCall], int]:
    if tagged and (head := _GEMMA_CALL.match(text, at)):
        arguments, end = _gemma_arguments(text, head.end())
    elif tagged and (head := _NAME_THEN_JSON.match(text, at)):
        arguments, end = _JSON.raw_decode(text, head.end())
    elif tagged and (head := _XML_CALL.match(text, at)):
        arguments, end = _xml_arguments(text, head.end())
    else:
        value, end = _JSON.raw_decode(text, at)
        listed = value if isinstance(value, list) else [value]
        return [_json_call(each, tagged) for each in listed[: _MOST_CALLS + 1]], end
    return [RawCall("", head[1] or head[2], arguments)], end


def _json_call(value: Any, tagged: bool) -> RawCall:
    if isinstance(value, dict) and value.keys() - {"type", "id"} == {"function"}:
        value = value["function"]
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        raise ValueError("no name")
    given = [value[key] for key in ("arguments", "parameters") if key in value]
    extra = value.keys() - {"name", "arguments", "parameters", "type", "id"}
    if extra or len(given) > 1 or not (given or tagged) or not re.fullmatch(_NAME, value["name"]):
        raise ValueError("not a call")
    return RawCall("", value["name"], given[0] if given else {})


def _xml_arguments(text: str, at: int) -> tuple[dict[str, Any], int]:
    """Qwen's form. Every value is text, which the dispatcher reads by the tool's types."""
    arguments = {}
    while argument := _XML_ARGUMENT.match(text, at):
        arguments[argument[1]], at = argument[2], argument.end()
    if end := _XML_END.match(text, at):
        return arguments, end.end()
    raise ValueError("cut off")


def _gemma_arguments(text: str, at: int) -> tuple[Any, int]:
    """JSON, but for bare keys and a token in the place of quotation marks."""
    parts: list[str] = []
    depth = 0
    while len(parts) < _MOST_GEMMA_PARTS and (part := _GEMMA_PART.match(text, at)):
        words = part["key"] or part["text"]
        parts.append(part[0] if words is None else json.dumps(words))
        at, depth = part.end(), depth + (part[0] == "{") - (part[0] == "}")
        if not depth:
            break
    return _JSON.decode("".join(parts)), at


def _python_calls(text: str) -> list[RawCall]:
    """Llama's `[tool(a=1)]` and Gemma's `print(tool(a=1))`. They are parsed, and never run."""
    if len(text) > _LONGEST_PYTHON:
        return []
    with warnings.catch_warnings(action="ignore"):
        lines = ast.parse(re.sub(rf"(?:{_CLOSE}|```)\Z", "", text.rstrip())).body
    calls: list[RawCall] = []
    for line in lines:
        value = line.value if isinstance(line, ast.Expr) else None
        calls += map(_python_call, value.elts if isinstance(value, ast.List) else [value])
    return calls


def _python_call(node: ast.expr | None) -> RawCall:
    match node:
        case ast.Call(func=ast.Name("print"), args=[inner], keywords=[]):
            return _python_call(inner)
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name), args=[], keywords=named):
            if all(each.arg for each in named):
                return RawCall("", name, {str(e.arg): _literal(e.value) for e in named})
    raise ValueError("not a call with named arguments")


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
        case ast.Dict(keys, values) if all(keys):
            pairs = zip(filter(None, keys), values, strict=True)
            return {str(_literal(key)): _literal(value) for key, value in pairs}
    value = ast.literal_eval(node)
    if not isinstance(value, str | int | float | None):
        raise ValueError("not JSON")
    return value
