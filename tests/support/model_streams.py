"""The scripted model's replies, as each API streams them."""

import itertools
import json

from tests.support.model_rules import SIGNATURE, anthropic_signature
from tests.support.model_steps import Call, Think

USUAL = object()
OPENROUTER_COST = 0.25


def _halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def chunk(delta=None, finish=None, **more):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    return f"data: {json.dumps({**head, 'choices': choices, **more})}\n\n"


def chat(request, parts, reason):
    def own(*given, **more):
        return chunk(*given, model=request.model, **more)

    kind, asked = request.kind, request.tokens
    calls = [part for part in parts if isinstance(part, Call)]
    if request.body.get("return_progress"):
        for read in (0, asked // 2, asked):
            progress = {"total": asked, "cache": 0, "processed": read, "time_ms": 1}
            yield own({"role": "assistant", "content": None}, prompt_progress=progress)
    yield own({"role": "assistant"})
    if calls and kind == "openrouter" and "gemini" in request.model:
        signed = {"type": "reasoning.encrypted", "data": SIGNATURE, "id": calls[0].id}
        yield own({"reasoning_details": [{**signed, "format": "google-gemini-v1", "index": 0}]})
    for index, part in enumerate(parts):
        if isinstance(part, str):
            yield from (own({"content": half}) for half in _halves(part))
        elif isinstance(part, Think):
            name = "reasoning" if kind in ("groq", "ollama", "openrouter") else "reasoning_content"
            yield from (own({name: half}) for half in _halves(part.text))
        elif kind == "google":
            function = {"name": part.name, "arguments": part.arguments}
            whole = {"index": 0, "id": part.id, "type": "function", "function": function}
            if part is calls[0]:
                whole["extra_content"] = {"google": {"thought_signature": SIGNATURE}}
            yield own({"tool_calls": [whole]})
        else:
            start = {"index": index, "id": part.id, "type": "function"}
            yield own({"tool_calls": [{**start, "function": {"name": part.name, "arguments": ""}}]})
            for half in _halves(part.arguments):
                yield own({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    if reason is None:
        return
    yield own({}, ("tool_calls" if calls else "stop") if reason is USUAL else reason)
    usage = {"prompt_tokens": asked, "completion_tokens": 10, "total_tokens": asked + 10}
    yield own(usage=usage | ({"cost": OPENROUTER_COST} if kind == "openrouter" else {}))
    yield "data: [DONE]\n\n"


def messages(request, parts, reason):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    usage = {"input_tokens": request.tokens, "output_tokens": 0}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield event("message_start", message={**message, "model": request.model})
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block = {"type": "text", "text": ""}
            deltas = [{"type": "text_delta", "text": half} for half in _halves(part)]
        elif isinstance(part, Think):
            block = {"type": "thinking", "thinking": "", "signature": ""}
            signature = anthropic_signature(request.body, len(request.body["messages"]), index)
            deltas = [
                {"type": "thinking_delta", "thinking": part.text},
                {"type": "signature_delta", "signature": signature},
            ]
        else:
            block = {"type": "tool_use", "id": part.id, "name": part.name, "input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": h} for h in _halves(part.arguments)
            ]
        yield event("content_block_start", index=index, content_block=block)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield event("content_block_stop", index=index)
    if reason is None:
        return
    usual = "tool_use" if any(isinstance(part, Call) for part in parts) else "end_turn"
    reason = {USUAL: usual, "length": "max_tokens"}.get(reason, reason)
    yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 10})
    yield event("message_stop")


def responses(request, parts, reason):
    numbers = itertools.count()

    def event(kind, **fields):
        data = {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}
        return f"event: response.{kind}\ndata: {json.dumps(data)}\n\n"

    head = {"id": "r", "object": "response", "created_at": 1, "model": request.model, "output": []}
    yield event("created", response={**head, "status": "in_progress"})
    for index, part in enumerate(parts):
        place = {"output_index": index, "item_id": f"item_{index}"}
        if isinstance(part, str):
            for half in _halves(part):
                yield event("output_text.delta", **place, content_index=0, delta=half, logprobs=[])
            continue
        if isinstance(part, Think):
            item = {"type": "reasoning", "id": f"rs_{index}", "summary": []}
            yield event("output_item.added", output_index=index, item=item)
            if "reasoning.encrypted_content" in request.body.get("include", []):
                item["encrypted_content"] = SIGNATURE
            yield event("output_item.done", output_index=index, item=item)
            continue
        item = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": ""}
        yield event("output_item.added", output_index=index, item={**item, "id": place["item_id"]})
        yield event("function_call_arguments.delta", **place, delta=part.arguments)
    usage = {
        "input_tokens": request.tokens,
        "output_tokens": 10,
        "total_tokens": request.tokens + 10,
    }
    if reason is USUAL:
        yield event("completed", response={**head, "status": "completed", "usage": usage})
    elif reason:
        why = {"reason": "max_output_tokens" if reason == "length" else reason}
        ending = {"status": "incomplete", "incomplete_details": why, "usage": usage}
        yield event("incomplete", response=head | ending)
