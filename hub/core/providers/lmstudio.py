"""What LM Studio says about its models through its own API."""

from dataclasses import dataclass

from hub.core.providers.endpoint import Endpoint
from hub.core.providers.model_info import LOAD_SECONDS, ModelInfo, ask, count, field, flag, rows


@dataclass(frozen=True)
class _Listed:
    window: int | None
    """None while it is not loaded."""
    vision: bool | None
    trained_for_tools: bool


async def first_chat_model(endpoint: Endpoint) -> str | None:
    """One that is loaded if there is any, and of those one that was trained to call tools."""
    models = await _chat_models(endpoint)
    return min(
        models,
        key=lambda name: (not models[name].window, not models[name].trained_for_tools),
        default=None,
    )


async def facts(endpoint: Endpoint, model: str) -> ModelInfo | None:
    listed = (await _chat_models(endpoint)).get(model)
    if listed and not listed.window:
        # A request loads it by the owner's settings. The load call would keep it loaded for good.
        hello = {"model": model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
        await ask(endpoint, f"{endpoint.base_url}/chat/completions", hello, LOAD_SECONDS)
        listed = (await _chat_models(endpoint)).get(model)
    return ModelInfo(listed.window, listed.vision, server="lmstudio") if listed else None


async def _chat_models(endpoint: Endpoint) -> dict[str, _Listed]:
    found: dict[str, _Listed] = {}
    for row in rows(await ask(endpoint, f"{endpoint.root}/api/v1/models"), "models"):
        if row.get("type") != "llm":
            continue
        windows = {
            str(instance.get("id")): count(field(instance, "config", "context_length"))
            for instance in rows(row, "loaded_instances")
        }
        vision = flag(field(row, "capabilities", "vision"))
        tools = bool(field(row, "capabilities", "trained_for_tool_use"))
        for name, window in ({str(row.get("key")): count(*windows.values())} | windows).items():
            found[name] = _Listed(window, vision, tools)
    if found:
        return found
    # Before 0.4.
    return {
        str(row.get("id")): _Listed(
            count(row.get("loaded_context_length")), row["type"] == "vlm", trained_for_tools=False
        )
        for row in rows(await ask(endpoint, f"{endpoint.root}/api/v0/models"), "data")
        if row.get("type") in ("llm", "vlm")
    }
