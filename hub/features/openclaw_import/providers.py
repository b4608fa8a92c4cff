"""Model providers that OpenClaw knows by name, or describes in its own words."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hub.core.config.schema import Config
from hub.core.providers.endpoint import resolve
from hub.features.openclaw_import.draft import ConfigDraft, Place, walk

_KIMI_CODING = ("https://api.kimi.com/coding", "anthropic-messages", "KIMI_API_KEY")
_CHAT = "openai-completions"
# They need no entry there, and one here. OpenClaw's "kimi" is the coding plan, not the main API.
_BUILT_IN = {
    "kimi": _KIMI_CODING,
    "kimi-coding": _KIMI_CODING,
    "ollama-cloud": ("https://ollama.com", "ollama", "OLLAMA_API_KEY"),
    "cerebras": ("https://api.cerebras.ai/v1", _CHAT, "CEREBRAS_API_KEY"),
    "deepinfra": ("https://api.deepinfra.com/v1/openai", _CHAT, "DEEPINFRA_API_KEY"),
    "fireworks": ("https://api.fireworks.ai/inference/v1", _CHAT, "FIREWORKS_API_KEY"),
    "huggingface": ("https://router.huggingface.co/v1", _CHAT, "HF_TOKEN"),
    "nvidia": ("https://integrate.api.nvidia.com/v1", _CHAT, "NVIDIA_API_KEY"),
    "together": ("https://api.together.xyz/v1", _CHAT, "TOGETHER_API_KEY"),
    "venice": ("https://api.venice.ai/api/v1", _CHAT, "VENICE_API_KEY"),
    "vercel-ai-gateway": ("https://ai-gateway.vercel.sh/v1", _CHAT, "AI_GATEWAY_API_KEY"),
}


def translate(draft: ConfigDraft, env: Mapping[str, str]) -> None:
    aliases = {
        entry["alias"].lower(): ref
        for ref, entry in draft.section("agents", "defaults", "models").items()
        if isinstance(entry, dict) and isinstance(entry.get("alias"), str)
    }
    named = set(draft.section("models", "providers"))
    for place, written in list(_model_refs(draft)):
        ref = aliases.get(written.lower(), written)
        # OpenRouter's own name for this model has the prefix too.
        draft.put(place, "openrouter/openrouter/auto" if ref == "openrouter/auto" else ref)
        named.add(ref.partition("/")[0].lower())
    for name in sorted(named & _BUILT_IN.keys()):
        _add_address(draft, name, env)
    for name in draft.section("models", "providers"):
        _entry(draft, ("models", "providers", name), env)


def _model_refs(draft: ConfigDraft) -> Iterator[tuple[Place, str]]:
    for place, value in walk(draft.section("agents"), ("agents",)):
        is_choice = {"model", "imageModel"}.intersection(place) and "memorySearch" not in place
        if is_choice and isinstance(value, str):
            yield place, value


def _add_address(draft: ConfigDraft, name: str, env: Mapping[str, str]) -> None:
    place, (url, api, variable) = ("models", "providers", name), _BUILT_IN[name]
    if draft.get(*place, "baseUrl"):
        return
    draft.put((*place, "baseUrl"), url)
    entry = draft.section(*place)
    entry.setdefault("api", api)
    if variable in env:
        entry.setdefault("apiKey", f"${{{variable}}}")
    elif "apiKey" not in entry:
        draft.report.next_steps.append(f"Set models.providers.{name}.apiKey to its key.")


def _entry(draft: ConfigDraft, place: Place, env: Mapping[str, str]) -> None:
    entry = draft.section(*place)
    # A key may be written as the bare name of its variable.
    if re.fullmatch(r"[A-Z][A-Z0-9_]*_(KEY|TOKEN)", variable := str(entry.get("apiKey"))):
        if variable in env:
            entry["apiKey"] = f"${{{variable}}}"
        else:
            draft.leave_out((*place, "apiKey"), "the variable that it names is not set")
    listed = entry.get("models")
    models = [m for m in listed if isinstance(m, dict)] if isinstance(listed, list) else []
    if models and all("api" in m and m["api"] == models[0]["api"] for m in models):
        for model in models:
            entry["api"] = model.pop("api")
    for key in ("contextWindow", "contextTokens", "maxTokens"):
        if models and (shared := entry.pop(key, None)):
            for model in models:
                model.setdefault(key, shared)
    for model in models:
        _window(model)


def _window(model: dict[str, Any]) -> None:
    """There `contextWindow` is what the model could hold, and other keys say what it runs with."""
    params = model.get("params")
    asked = params.pop("num_ctx", None) if isinstance(params, dict) else None
    if params == {}:
        del model["params"]
    stated = (model.pop("contextTokens", None), asked)
    if limits := [tokens for tokens in stated if isinstance(tokens, int)]:
        model["contextWindow"] = min(limits)


def missing_keys(config: Config, env: Mapping[str, str]) -> list[str]:
    """OpenClaw keeps most keys among its stored logins, which do not come along."""
    choices = [
        choice
        for agent in config.all_agents.values()
        for choice in (agent.settings.model, agent.settings.image_model)
        if choice
    ]
    names = {ref.partition("/")[0] for choice in choices for ref in choice.refs}
    return sorted({key for name in names if (key := resolve(config.models, env, name).missing_key)})
