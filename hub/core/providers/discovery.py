"""Finds a local server, and asks whatever is at an address about one of its models."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from hub.core.providers import llamacpp, lmstudio, model_list, ollama
from hub.core.providers.endpoint import Endpoint, kind_at
from hub.core.providers.model_info import ModelInfo, Unreachable

_FINDERS = {
    "ollama": ollama.first_chat_model,
    "llamacpp": llamacpp.first_chat_model,
    "lmstudio": lmstudio.first_chat_model,
}
FOUND_UNASKED = tuple(_FINDERS)


async def find_model(endpoints: dict[str, Endpoint]) -> str | None:
    """A model on the first of these servers, by kind, that runs and has one."""

    async def find(kind: str) -> str | None:
        with suppress(Unreachable):
            if model := await _FINDERS[kind](endpoints[kind]):
                return f"{endpoints[kind].provider}/{model}"
        return None

    return next(filter(None, await asyncio.gather(*map(find, endpoints))), None)


async def find_llamacpp(endpoints: Iterable[Endpoint]) -> Endpoint | None:
    for endpoint in endpoints:
        if await find_model({"llamacpp": endpoint}):
            return endpoint
    return None


async def facts(endpoint: Endpoint, model: str, wanted: int | None) -> ModelInfo:
    """Raises Unreachable. `wanted` is the window in the config."""
    if hosted := kind_at(endpoint.base_url):
        if hosted not in model_list.DETAILED or endpoint.missing_key:
            return ModelInfo()
        return model_list.facts(await model_list.fetch(endpoint), model)
    if found := await _from_own_api(endpoint.kind, endpoint, model, wanted):
        return found
    listed = await model_list.fetch(endpoint)
    server = model_list.server_of(listed)
    if server != endpoint.kind and (found := await _from_own_api(server, endpoint, model, wanted)):
        return found
    # The list alone does not prove that a server is Ollama.
    return replace(model_list.facts(listed, model), server=None if server == "ollama" else server)


async def _from_own_api(
    kind: str | None, endpoint: Endpoint, model: str, wanted: int | None
) -> ModelInfo | None:
    match kind:
        case "ollama":
            return await ollama.facts(endpoint, model, wanted)
        case "llamacpp":
            return await llamacpp.facts(endpoint, model)
        case "lmstudio":
            return await lmstudio.facts(endpoint, model)
    return None


async def model_names(endpoint: Endpoint) -> list[str]:
    """Names to suggest; none if the server will not say."""
    try:
        listed = [] if endpoint.missing_key else await model_list.fetch(endpoint)
    except Unreachable:
        return []
    prefix = "models/" if endpoint.kind == "google" else ""
    return sorted(row["id"].removeprefix(prefix) for row in listed)
