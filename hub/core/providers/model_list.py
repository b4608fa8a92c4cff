"""A provider's list of models. Each provider has its own fields for a model's abilities."""

from typing import Any

from hub.core.providers.endpoint import Endpoint
from hub.core.providers.model_info import ModelInfo, ask, count, field, flag, holds, rows

# The others list names alone.
DETAILED = ("anthropic", "moonshot", "openrouter", "mistral", "groq")
_OWNERS = {"llamacpp": "llamacpp", "vllm": "vllm", "organization_owner": "lmstudio"}

Row = dict[str, Any]


async def fetch(endpoint: Endpoint) -> list[Row]:
    url = f"{endpoint.base_url}/models"
    if endpoint.api == "anthropic-messages":
        url = f"{endpoint.root}/v1/models?limit=1000"
    return [row for row in rows(await ask(endpoint, url), "data") if isinstance(row.get("id"), str)]


def server_of(listed: list[Row]) -> str | None:
    """The kind of local server that this list looks to be from."""
    if not listed:
        return None
    # Ollama's owners are its users' names, but each of its models has a tag.
    tagged = all(":" in row["id"] for row in listed)
    return _OWNERS.get(str(listed[0].get("owned_by")), "ollama" if tagged else None)


def facts(listed: list[Row], model: str) -> ModelInfo:
    # OpenRouter does not list endings such as ":nitro", which only choose a route.
    row = _find(listed, model) or _find(listed, model.rpartition(":")[0])
    able = row.get("capabilities")
    return ModelInfo(
        window=count(
            row.get("max_model_len"),  # vLLM
            field(row, "meta", "n_ctx"),  # llama.cpp
            row.get("max_input_tokens"),  # Anthropic
            row.get("context_length"),  # OpenRouter, Kimi
            row.get("context_window"),  # Groq
            row.get("max_context_length"),  # Mistral
        ),
        vision=flag(
            holds(field(row, "architecture", "input_modalities"), "image"),  # OpenRouter
            field(able, "image_input", "supported"),  # Anthropic
            field(able, "vision"),  # Mistral
            row.get("supports_image_in"),  # Kimi
        ),
        tools=flag(field(able, "function_calling")),  # Mistral
    )


def _find(listed: list[Row], name: str) -> Row:
    return next((row for row in listed if row["id"] == name or holds(row.get("aliases"), name)), {})
