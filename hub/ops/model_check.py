"""Tries a model with one small real request, for the page's first run and for doctor."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from hub.dispatch.toolbox import ToolSchema
from hub.errors import HubError
from hub.providers.catalog import Catalog, Endpoint, Model
from hub.providers.request import Answer, ModelError, Request
from hub.store.sessions import Message

if TYPE_CHECKING:
    from hub.providers.connection import Connection

# The prompt and the tools alone take about 5,000 tokens.
SMALLEST_WINDOW = 16_000
_SECONDS = 120
_PING = ToolSchema(
    "ping",
    "Checks the connection.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)
_REQUEST = Request(
    system="You are checking a connection. Use the tool.",
    messages=[Message(role="user", text='Call ping with the word "hello".')],
    tools=[_PING],
    max_tokens=1024,
)


async def try_model(catalog: Catalog, ref: str) -> list[str]:
    """Raises HubError if the model does not answer; otherwise lists what will hold it back."""
    try:
        async with asyncio.timeout(_SECONDS):
            model = await catalog.look_up(ref)
            answer = await _ask(model)
    except TimeoutError:
        raise HubError(
            f"{ref} gave no answer in {_SECONDS} seconds. Check its server, or try a smaller model."
        ) from None
    warnings = []
    if not answer.calls:
        warnings.append(
            f"{ref} answered but did not call a tool, so it may only be able to chat. "
            "Choose a model that supports tools."
        )
    if model.window < SMALLEST_WINDOW:
        fix = (
            "Start Ollama with OLLAMA_CONTEXT_LENGTH=32000."
            if model.endpoint.provider == "ollama"
            else "Give it a larger one and set its contextWindow to match."
        )
        warnings.append(
            f"{ref} has a context of {model.window:,} tokens, and needs {SMALLEST_WINDOW:,} or "
            f"more to work well. {fix}"
        )
    return warnings


async def _ask(model: Model) -> Answer:
    def connect() -> "Connection":
        from hub.providers.connection import Connection

        return Connection(model)

    connection = await asyncio.to_thread(connect)
    try:
        return await connection.ask(model, _REQUEST, lambda _: None)
    except ModelError as error:
        if error.trouble != "no_tools":
            raise
        return await connection.ask(model, replace(_REQUEST, tools=()), lambda _: None)
    finally:
        await connection.close()


def list_models(endpoint: Endpoint) -> list[str]:
    """Names to suggest; none if the server will not say. Blocks."""
    import httpx

    url, headers = f"{endpoint.base_url}/models", {"Authorization": f"Bearer {endpoint.api_key}"}
    if endpoint.api == "anthropic-messages":
        url = f"{endpoint.base_url.removesuffix('/v1')}/v1/models?limit=1000"
        headers = {"x-api-key": endpoint.api_key, "anthropic-version": "2023-06-01"}
    try:
        reply = httpx.get(url, headers=headers | dict(endpoint.headers), proxy=endpoint.proxy)
        return sorted(str(model["id"]) for model in reply.json()["data"])
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError):
        return []
