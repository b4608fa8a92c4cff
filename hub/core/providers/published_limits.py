"""What is published about hosted models, for when a provider's own list does not say."""

import re

from hub.core.known_providers import ALIASES

# Where genai-prices has no window, or an outdated one. The first match holds.
_WINDOWS = (
    ("deepseek", r"deepseek-(chat|reasoner)", 128_000),
    ("qwen", r"qwen-long|qwen[\d.]*-(coder-)?(plus|flash)", 1_000_000),
    ("qwen", r"qwen3\.[7-9]-max|qwen[4-9]", 991_000),
    ("qwen", r"qwen3\.\d|qwen3-(max|coder|vl-(plus|flash))", 262_144),
    ("qwen", r"qwen-max", 32_768),
    ("zai", r"glm-4\.5v", 64_000),
    ("zai", r"glm-4\.5|glm-4\.6v|glm-4-32b", 128_000),
    ("zai", r"glm-5\.3-flash", 1_000_000),
)
# For a model that is listed nowhere: what the provider's current models have at least.
USUAL_WINDOWS = {
    "anthropic": 200_000,
    "openai": 128_000,
    "google": 1_000_000,
    "deepseek": 128_000,
    "moonshot": 262_144,
    "qwen": 131_072,
    "zai": 200_000,
    "minimax": 204_800,
    "openrouter": 128_000,
    "mistral": 128_000,
    "groq": 131_072,
    "xai": 256_000,
}
_MOST_TOOLS = {
    **dict.fromkeys(("openai", "moonshot", "deepseek", "zai", "groq", "xai"), 128),
    "google": 512,
}
_PRICE_LIST_NAMES = {"moonshot": "moonshotai", "xai": "x-ai"}

_SEES = re.compile(
    r"""(?x) .*(-vl|vision|omni|pixtral|qvq) | claude | gemini | gemma-?(4|3-(4|12|27)b) | llama-?4
    | gpt-(4o|4\.|[5-9]) | grok-([4-9]|latest) | glm-[\d.]+v | glm-5\.3-flash
    | kimi-(latest|k2\.[5-9]|k[3-9]) | minimax-m[3-9] | deepseek-(flash|v4\.1-flash)
    | qwen(3\.[5-9]|[4-9])(?!-max|-2\.4t) | qwen(3\.[89]|[4-9])-max
    | (mistral-(small|medium|large)|magistral-\w+|ministral-\w+)-(latest|2512|2[6-9]\d\d|[34])"""
)
_TEXT_ONLY = re.compile(r"gpt-3|gpt-4(-0\d+|-32k)?$|gpt-oss|o[13]-mini|gemma-(2|3-1b|3n)")


def sees(kind: str, model: str) -> bool:
    name = model.lower().rpartition("/")[2]
    if kind in ("anthropic", "openai", "google"):
        return not _TEXT_ONLY.match(name)
    return bool(_SEES.match(name))


def most_tools(kind: str, model: str) -> int | None:
    if kind == "openrouter":  # It may pass the request on to the model's maker.
        maker = model.lower().removeprefix("~").partition("/")[0]
        kind = ALIASES.get(maker, maker)
    return _MOST_TOOLS.get(kind)


def window(kind: str, model: str) -> int | None:
    """Blocks while the price list loads."""
    for own, pattern, tokens in _WINDOWS:
        if own == kind and re.match(pattern, model.lower()):
            return tokens
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(Usage(), model, provider_id=_PRICE_LIST_NAMES.get(kind, kind))
    except LookupError:
        return None
    return found.model.context_window
