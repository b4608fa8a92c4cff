"""What a local Ollama says about its models through its own API."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Facts:
    vision: bool
    tools: bool
    window: int | None


async def first_chat_model(url: str) -> str | None:
    """The newest model that can call tools, or else the newest that can chat."""
    able: dict[str, list[str]] = {}
    for model in (await _ask(url, "tags")).get("models") or []:
        shown = await _ask(url, "show", {"model": model["name"]})
        able[model["name"]] = shown.get("capabilities", ["completion"])
    ranked = [name for need in ("tools", "completion") for name in able if need in able[name]]
    return ranked[0] if ranked else None


async def facts(url: str, model: str) -> Facts | None:
    shown = await _ask(url, "show", {"model": model})
    if not shown:
        return None
    # Only a loaded model tells the window that it really runs with; no prompt just loads it.
    await _ask(url, "generate", {"model": model, "stream": False}, seconds=300)
    loaded = (await _ask(url, "ps")).get("models") or []
    windows = [m.get("context_length") for m in loaded if m["name"] in (model, f"{model}:latest")]
    able = shown.get("capabilities", ["tools"])
    return Facts("vision" in able, "tools" in able, windows[0] if windows else None)


async def _ask(
    url: str, what: str, body: dict[str, Any] | None = None, seconds: float = 5
) -> dict[str, Any]:
    """Empty where no Ollama answers."""

    def request() -> Any:
        from http.client import HTTPException
        from urllib.request import ProxyHandler, build_opener

        data = json.dumps(body).encode() if body else None
        try:
            address = f"{url.removesuffix('/v1')}/api/{what}"
            with build_opener(ProxyHandler({})).open(address, data, seconds) as reply:
                return json.load(reply)
        except (OSError, ValueError, HTTPException):
            return None

    answer = await asyncio.to_thread(request)
    return answer if isinstance(answer, dict) else {}
