"""Reading JSON that came from outside, so that it can be stored."""

import json
from typing import Any

MAX_NESTING = 32
_DECODER = json.JSONDecoder(parse_constant=str)


def read_json(text: str) -> Any:
    """Raises ValueError, also for JSON that is nested too deeply to be stored."""
    too_deep = f"it is nested more than {MAX_NESTING} levels deep"
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise ValueError(too_deep) from None
    if text.count("{") + text.count("[") > MAX_NESTING and _is_too_deep(value):
        raise ValueError(too_deep)
    if "\\ud" in text.lower():  # Half of a surrogate pair cannot be stored either.
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        containers = [each for each in level if isinstance(each, dict | list)]
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
    return bool(level)


def count_values(value: object, most: int) -> int:
    """How many values are inside this one. Counting stops once there are more than `most`."""
    count, waiting = 0, [value]
    while waiting and count <= most:
        if isinstance(each := waiting.pop(), dict | list):
            count += len(each)
            if count <= most:
                waiting += each.values() if isinstance(each, dict) else each
    return count


def json_or_text(body: bytes) -> Any:
    text = body.decode("utf-8-sig", errors="replace")
    try:
        return read_json(text)
    except ValueError:
        return text
