"""Tool calls for a chat template that lists tools but has no place for calls, as SmolLM3's.

The server then leaves past calls out of the prompt and ignores `tool_choice`. The model sees
only requests that were answered with "I did it", and soon answers so without calling anything.
"""

import json
from collections.abc import Sequence

from hub.core.dispatch.tool_registry import ToolSchema
from hub.core.store.sessions import Message


def written_out(message: Message) -> Message:
    """A call as the model's own text, and a result as the user's."""
    if message.role == "tool":
        return Message(role="user", text=message.text or "(no output)", files=message.files)
    if not message.calls:
        return message
    calls = ({"name": call.name, "arguments": call.arguments} for call in message.calls)
    text = "\n".join(json.dumps(call, ensure_ascii=False) for call in calls)
    return Message(role="assistant", text=text)


def response_format(tools: Sequence[ToolSchema]) -> dict[str, object]:
    """Has the server allow no answer but a call of one of these."""
    calls = [
        {
            "type": "object",
            "properties": {"name": {"const": tool.name}, "arguments": tool.parameters},
            "required": ["name", "arguments"],
        }
        for tool in tools
    ]
    return {"type": "json_schema", "json_schema": {"name": "call", "schema": {"anyOf": calls}}}
