"""The call to try next, when a call named something that does not exist."""

import json
from collections.abc import Mapping
from typing import Any

from tools.contract import ToolError


def call_to_try(tool: str, arguments: Mapping[str, Any], error: Exception) -> str:
    """A sentence to add to the error, or nothing. It repeats no other argument, as one may be long
    or secret."""
    if not (isinstance(error, ToolError) and error.meant):
        return ""
    wrong, right = error.meant
    for name, value in arguments.items():
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else []
        if wrong in items or wrong == value:
            value = (
                right if wrong == value else ", ".join(right if i == wrong else i for i in items)
            )
            rest = " and the same other arguments" if len(arguments) > 1 else ""
            corrected = f"{name}={json.dumps(value, ensure_ascii=False)}"
            return f" If the person meant that, call {tool} with {corrected}{rest}."
    return ""
