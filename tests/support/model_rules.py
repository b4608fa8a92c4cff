"""What each provider refuses beyond the rules of its API, as its docs and its errors word it."""

import hashlib
import json
import re

SIGNATURE = "c2lnbmVk"
_GEMINI_SIGNATURES = (SIGNATURE, "skip_thought_signature_validator")
_REASONING_FIELDS = {"reasoning", "reasoning_content", "reasoning_details"}
_LOCAL_FIELDS = {"chat_template_kwargs", "return_progress"}


def fault(request):
    rule = _RULES.get(request.kind)
    return next(rule(request), None) if rule else None


def anthropic_signature(body, message, block):
    """It binds a thinking block to its place, and to everything in the request before it."""
    prefix = _without_cache_marks(
        [body.get("system"), body.get("tools"), body["messages"][:message]]
    )
    return hashlib.sha256(json.dumps([prefix, block], sort_keys=True).encode()).hexdigest()


def stale_thinking(body):
    """The thinking blocks of a request that no longer match what came before them."""
    return [
        f"messages.{number}.content.{place}"
        for number, message in enumerate(body["messages"])
        for place, block in enumerate(message["content"])
        if block["type"] == "thinking"
        and block["signature"] != anthropic_signature(body, number, place)
    ]


def _without_cache_marks(value):
    if isinstance(value, dict):
        return {k: _without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return [_without_cache_marks(each) for each in value] if isinstance(value, list) else value


def _replies(request):
    return [m for m in request.body.get("messages", []) if m["role"] == "assistant"]


def _current_calls(request):
    """The replies with calls since the user last spoke."""
    messages = request.body["messages"]
    last = max(number for number, message in enumerate(messages) if message["role"] == "user")
    return [message for message in messages[last:] if message.get("tool_calls")]


def _ids(request):
    return [made.id for message in request.messages for made in message.calls]


def _hosted(request):
    if len(request.tools) > 128:
        yield f"Invalid 'tools': array too long. Expected at most 128, got {len(request.tools)}."
    for name in _LOCAL_FIELDS & request.body.keys():
        yield f"Unrecognized request argument supplied: {name}"


def _anthropic(request):
    if not all(re.fullmatch(r"[a-zA-Z0-9_-]+", each) for each in _ids(request)):
        yield "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
    binding = request.body.get("thinking", {}).get("block_binding")
    if binding and "thinking-binding-controls" not in request.headers.get("anthropic-beta", ""):
        yield "thinking.block_binding: Extra inputs are not permitted"
    if binding != {"prefix_mismatch_behavior": "drop_block"}:
        for place in stale_thinking(request.body):
            yield f"{place}: Invalid `signature`. The block is bound to a different conversation."


def _openai(request):
    yield from _hosted(request)
    body = request.body
    if "max_tokens" in body or "temperature" in body:
        yield "Unsupported parameter: it is not supported with this model."
    if "messages" in body and request.tools and body.get("reasoning_effort") != "none":
        yield "Function tools with reasoning_effort are not supported in /v1/chat/completions."
    for item in body.get("input", []):
        kept = body.get("store", True) or item.get("encrypted_content") == SIGNATURE
        if item.get("type") == "reasoning" and not kept:
            yield f"Item with id '{item['id']}' not found. Items are not persisted."


def _google(request):
    for message in _current_calls(request):
        extra = message["tool_calls"][0].get("extra_content", {})
        if extra.get("google", {}).get("thought_signature") not in _GEMINI_SIGNATURES:
            yield "Function call is missing a thought_signature in functionCall parts."


def _openrouter(request):
    for message in _current_calls(request) if "gemini" in request.model else []:
        details = message.get("reasoning_details", [])
        if not any(detail.get("data") in _GEMINI_SIGNATURES for detail in details):
            yield "Function call is missing a thought_signature in functionCall parts."


def _deepseek(request):
    yield from _hosted(request)
    if request.tools and any("reasoning_content" not in m for m in _replies(request)):
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."


def _moonshot(request):
    yield from _hosted(request)
    if any(m.get("tool_calls") and not m.get("reasoning_content") for m in _replies(request)):
        yield "thinking is enabled but reasoning_content is missing in assistant tool call message"
    if request.body.get("temperature", 1) != 1:
        yield "invalid temperature: only 1 is allowed for this model"


def _groq(request):
    yield from _hosted(request)
    for message in _replies(request):
        for name in (_REASONING_FIELDS - {"reasoning"}) & message.keys():
            yield f"for 'role:assistant' the property '{name}' is unsupported"


def _mistral(request):
    extra = {"stream_options", "max_completion_tokens", *_LOCAL_FIELDS} & request.body.keys()
    if extra or any(_REASONING_FIELDS & message.keys() for message in _replies(request)):
        yield "Extra inputs are not permitted"
    for each in _ids(request):
        if not re.fullmatch("[a-zA-Z0-9]{9}", each):
            yield f"Tool call id was {each} but must be a-z, A-Z, 0-9, with a length of 9."
    if "tool user" in " ".join(message.role for message in request.messages):
        yield "Unexpected role 'user' after role 'tool'"


_RULES = {
    "anthropic": _anthropic,
    "openai": _openai,
    "google": _google,
    "openrouter": _openrouter,
    "deepseek": _deepseek,
    "moonshot": _moonshot,
    "groq": _groq,
    "mistral": _mistral,
    "xai": _hosted,
    "zai": _hosted,
}
