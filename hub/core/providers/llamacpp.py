"""What llama.cpp's server says about its model."""

from urllib.parse import urlencode

from hub.core.known_providers import KINDS
from hub.core.providers import model_list
from hub.core.providers.endpoint import Endpoint
from hub.core.providers.model_info import LOAD_SECONDS, ModelInfo, ask, count, field, flag

# Older builds listen on the first of these unless told otherwise, and newer ones on the second.
ADDRESSES = (KINDS["llamacpp"][0], "http://127.0.0.1:9931/v1")


async def first_chat_model(endpoint: Endpoint) -> str | None:
    """Its one model. A router has several, and then one that is loaded comes first."""
    listed = await model_list.fetch(endpoint)
    # All sorts of programs listen on its port.
    if model_list.server_of(listed) != "llamacpp":
        return None
    return str(min(listed, key=lambda row: field(row, "status", "value") != "loaded")["id"])


async def facts(endpoint: Endpoint, model: str) -> ModelInfo | None:
    # A router loads the model that is named, and a server with one model ignores the name.
    url = f"{endpoint.root}/props?{urlencode({'model': model})}"
    props = await ask(endpoint, url, seconds=LOAD_SECONDS)
    # This is one slot's share, which is what a request gets.
    window = count(field(props, "default_generation_settings", "n_ctx"))
    vision = flag(field(props, "modalities", "vision"))
    as_text = field(props, "chat_template_caps", "supports_tool_calls") is False
    return ModelInfo(window, vision, server="llamacpp", calls_as_text=as_text) if window else None
