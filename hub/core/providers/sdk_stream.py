"""What servers add to OpenAI's chat stream, or get wrong in it."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


@dataclass
class ChatStream(OpenAIStreamedResponse):
    on_reading: Callable[[float], None] | None = None
    """Hears the share of the prompt that llama.cpp has read."""

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        places: dict[int | None, int] = {}
        named: set[tuple[int | None, str]] = set()
        async for chunk in super().validate_chunks():
            match getattr(chunk, "prompt_progress", None):
                case {"processed": int(read), "total": int(total)} if total and self.on_reading:
                    self.on_reading(min(read / total, 1))
            delta = chunk.choices[0].delta if chunk.choices else None
            if delta and (thought := _thinking_in(delta.content)):
                # The library would drop it, and a long think would pass for silence.
                delta.reasoning_content = thought  # type: ignore[attr-defined]
            for call in (delta and delta.tool_calls) or ():
                # Gemini gives parallel calls one index, or none; only their ids tell them apart.
                is_start = call.id and call.function and call.function.name
                if is_start and (start := (call.index, str(call.id))) not in named:
                    named.add(start)
                    places[call.index] = -len(named)
                call.index = places.get(call.index, call.index)
            yield chunk


def _thinking_in(content: object) -> str:
    """Mistral streams reasoning as parts of the content."""
    match content:
        case [*parts]:
            return "".join(map(_thinking_in, parts))
        case {"type": "thinking", "thinking": [*pieces]}:
            return "".join(str(p.get("text", "")) for p in pieces if isinstance(p, dict))
    return ""


class ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return ChatStream
