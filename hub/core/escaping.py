"""Putting other people's text into the hub's own messages, so that it stays text."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any


def visible(text: str) -> str:
    """Spell out the characters that could hide or reorder what a person is shown."""
    return "".join(
        ascii(char)[1:-1]
        if char not in "\n\t" and unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in text
    )


def printable(text: str) -> str:
    """Text for a terminal, without the codes that would move its cursor or change its state."""
    return re.sub(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}\n{text.rstrip(chr(10))}\n{fence}"


def code_span(text: str) -> str:
    text = visible(text).replace("\n", " ")
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def describe_call(name: str, arguments: Mapping[str, Any], length: int = 400) -> str:
    """One line for a call that is about to run, with a command shown as typed."""
    rest = dict(arguments)
    words = [name, *([str(rest.pop("command"))] if "command" in rest else [])]
    words += [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in rest.items()]
    line = " ".join(words)
    return visible(line[:length]) + ("…" if len(line) > length else "")
