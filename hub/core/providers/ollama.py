"""What Ollama says about its models through its own API."""

from typing import Any

from hub.core.providers.endpoint import Endpoint
from hub.core.providers.model_info import LOAD_SECONDS, ModelInfo, ask, count, field, holds, rows


async def first_chat_model(endpoint: Endpoint) -> str | None:
    """The newest model that can call tools, or else the newest that can chat."""
    able: dict[str, Any] = {}
    for model in rows(await ask(endpoint, f"{endpoint.root}/api/tags"), "models"):
        # A cloud model is used only by someone who names it.
        if isinstance(name := model.get("name"), str) and not model.get("remote_host"):
            able[name] = field(await _show(endpoint, name), "capabilities") or ["completion"]
    ranked = [name for need in ("tools", "completion") for name in able if holds(able[name], need)]
    return ranked[0] if ranked else None


async def facts(endpoint: Endpoint, model: str, wanted: int | None) -> ModelInfo | None:
    """`wanted` is the window in the config, which Ollama's own API lets the hub ask for."""
    shown = await _show(endpoint, model)
    if not isinstance(shown, dict) or "error" in shown:
        return None
    info = shown.get("model_info")
    trained = count(field(info, f"{field(info, 'general.architecture')}.context_length"))
    is_cloud = shown.get("remote_host") or endpoint.root == "https://ollama.com"
    if is_cloud or (wanted and endpoint.api == "ollama"):
        window = trained
    else:
        window = await _loaded_window(endpoint, model)
    able = shown.get("capabilities")
    return ModelInfo(window, holds(able, "vision"), holds(able, "tools"), "ollama")


async def _show(endpoint: Endpoint, model: str) -> Any:
    return await ask(endpoint, f"{endpoint.root}/api/show", {"model": model})


async def _loaded_window(endpoint: Endpoint, model: str) -> int | None:
    # With no prompt this only loads the model, and does so as a chat would: another program may
    # have left it loaded with another window.
    load = {"model": model, "stream": False}
    await ask(endpoint, f"{endpoint.root}/api/generate", load, LOAD_SECONDS)
    loaded = rows(await ask(endpoint, f"{endpoint.root}/api/ps"), "models")
    names = (model.lower(), f"{model.lower()}:latest")
    return count(*(m.get("context_length") for m in loaded if str(m.get("name")).lower() in names))
