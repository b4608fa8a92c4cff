"""The providers that work by name alone, and the other names that people give them."""

from typing import Literal

Api = Literal[
    "openai-completions", "openai-responses", "anthropic-messages", "ollama", "google-generative-ai"
]

_CHAT: Api = "openai-completions"
_GOOGLE = "https://generativelanguage.googleapis.com/v1beta/openai"
_QWEN = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"

# The address, the API and the variable that holds the key. A local server needs no key.
KINDS: dict[str, tuple[str, Api, str | None]] = {
    "anthropic": ("https://api.anthropic.com", "anthropic-messages", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "openai-responses", "OPENAI_API_KEY"),
    "google": (_GOOGLE, _CHAT, "GEMINI_API_KEY"),
    "deepseek": ("https://api.deepseek.com", _CHAT, "DEEPSEEK_API_KEY"),
    "moonshot": ("https://api.moonshot.ai/v1", _CHAT, "MOONSHOT_API_KEY"),
    "qwen": (_QWEN, _CHAT, "DASHSCOPE_API_KEY"),
    "zai": ("https://api.z.ai/api/paas/v4", _CHAT, "ZAI_API_KEY"),
    "minimax": ("https://api.minimax.io/anthropic", "anthropic-messages", "MINIMAX_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", _CHAT, "OPENROUTER_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", _CHAT, "MISTRAL_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", _CHAT, "GROQ_API_KEY"),
    "xai": ("https://api.x.ai/v1", _CHAT, "XAI_API_KEY"),
    "ollama": ("http://127.0.0.1:11434/v1", _CHAT, None),
    "llamacpp": ("http://127.0.0.1:8080/v1", _CHAT, None),
    "lmstudio": ("http://127.0.0.1:1234/v1", _CHAT, None),
    "vllm": ("http://127.0.0.1:8000/v1", _CHAT, None),
}
LOCAL_KINDS = ("ollama", "llamacpp", "lmstudio", "vllm")

ALIASES = {
    alias: kind
    for kind, aliases in {
        "google": ("gemini",),
        "moonshot": ("kimi", "moonshotai", "moonshot-ai"),
        "qwen": ("dashscope", "alibaba", "modelstudio", "qwencloud"),
        "zai": ("glm", "z.ai", "z-ai"),
        "xai": ("grok", "x-ai"),
        "llamacpp": ("llama.cpp", "llama-cpp"),
        "lmstudio": ("lm-studio",),
    }.items()
    for alias in aliases
}
KNOWN_PROVIDERS = KINDS | {alias: KINDS[kind] for alias, kind in ALIASES.items()}


def spellings(name: str) -> list[str]:
    """Every name of this provider: the one given, then the usual one, then the rest."""
    kind = ALIASES.get(name, name)
    others = [alias for alias in ALIASES if ALIASES[alias] == kind]
    return list(dict.fromkeys([name, kind, *others]))


def variables(name: str, what: Literal["API_KEY", "BASE_URL"]) -> list[str]:
    """The environment variables that may hold a known provider's key or address."""
    if name not in KNOWN_PROVIDERS:
        return []
    usual = KNOWN_PROVIDERS[name][2]
    stems = [usual.removesuffix("_API_KEY")] if usual else []
    stems += [each.upper().replace("-", "_").replace(".", "_") for each in spellings(name)]
    return [f"{stem}_{what}" for stem in dict.fromkeys(stems)]
