"""Requests to providers, through pydantic-ai. Slow to import, so `Client` loads it in a thread."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import httpx2
from pydantic_ai import messages as ai
from pydantic_ai import models
from pydantic_ai.exceptions import AgentRunError, ModelHTTPError, UserError
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from hub.providers import pictures
from hub.providers.catalog import Model
from hub.providers.request import Answer, ModelError, RawCall, Request, Spent
from hub.store.sessions import Message, Thought

_TOO_LONG = re.compile(
    r"context.{0,20}(length|window|size)|prompt is too long|too many (input )?tokens"
    r"|input length|exceed.{0,30}tokens?|tokens?.{0,30}exceed",
    re.I,
)
_NO_TOOLS = re.compile(
    r"not support (tools|function)|tools param requires|tool.choice.*requires", re.I
)
# Some of OpenAI's models take tools on this API only while they do not reason.
_NO_REASONING = "openai_chat_function_tools_require_reasoning_off"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Connection:
    """One model at one provider. Building it imports the provider's SDK, and so blocks."""

    def __init__(self, model: Model) -> None:
        endpoint = model.endpoint
        self._http = httpx2.AsyncClient(
            proxy=endpoint.proxy,
            timeout=httpx2.Timeout(endpoint.timeout, connect=10),
            headers=dict(endpoint.headers),
            trust_env=urlsplit(endpoint.base_url).hostname not in _LOOPBACK,
        )
        build = self._anthropic if endpoint.api == "anthropic-messages" else self._openai
        self._model = build(model)

    async def close(self) -> None:
        await self._http.aclose()

    async def ask(self, model: Model, request: Request, on_text: Callable[[str], None]) -> Answer:
        if variable := model.endpoint.missing_key:
            raise ModelError(
                f"{model.ref} has no API key, so nothing was sent. "
                f"Put {variable}=... in the hub's .env file.",
                "lasting",
            )
        settings, parameters = self._options(model, request)
        history = await _history(request.system, request.messages)
        try:
            async with self._model.request_stream(history, settings, parameters) as stream:
                async for event in stream:
                    match event:
                        case (
                            ai.PartStartEvent(part=ai.TextPart(content=text))
                            | ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                        ):
                            on_text(text)
                response = stream.get()
        except ModelHTTPError as error:
            raise _explain(model, error) from error
        except UserError as error:
            raise ModelError(
                f"{model.ref} cannot take this request: {error}", "rejected"
            ) from error
        except (AgentRunError, httpx2.HTTPError, ValueError) as error:
            raise ModelError(
                f"{model.ref} gave no usable answer at {model.endpoint.base_url} ({error}). "
                f"Check that it runs, and models.providers.{model.endpoint.provider}.baseUrl.",
                "passing",
            ) from error
        return _answer(model, response)

    def _options(
        self, model: Model, request: Request
    ) -> tuple[ModelSettings, models.ModelRequestParameters]:
        settings = ModelSettings(extra_headers=dict(model.endpoint.headers))
        if request.max_tokens:
            settings["max_tokens"] = request.max_tokens
        if request.temperature is not None and model.endpoint.kind not in ("anthropic", "openai"):
            settings["temperature"] = request.temperature
        if model.endpoint.api == "anthropic-messages":
            settings["cache"] = True
        if model.endpoint.api != "openai-completions":
            tools = [
                ToolDefinition(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=tool.parameters,
                    strict=False,
                )
                for tool in request.tools
            ]
            return settings, models.ModelRequestParameters(function_tools=tools)
        if request.tools:
            # As they are: the libraries would walk every schema twice, a quarter of a turn's time.
            functions = [{"type": "function", "function": vars(tool)} for tool in request.tools]
            body: dict[str, object] = {"tools": functions}
            if request.tool_choice != "auto" and model.endpoint.kind in ("llamacpp", "vllm"):
                body["tool_choice"] = request.tool_choice
            settings["extra_body"] = body
            if self._model.profile.get(_NO_REASONING):
                settings["thinking"] = False
        return settings, models.ModelRequestParameters()

    def _anthropic(self, model: Model) -> models.Model:
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        client = AsyncAnthropic(
            base_url=model.endpoint.base_url.removesuffix("/v1"),
            api_key=model.endpoint.api_key,
            # The SDK sends a bearer token; servers that copy the API often know only this header.
            default_headers={"X-Api-Key": model.endpoint.api_key},
            http_client=self._http,
            max_retries=0,
        )
        _ = client.beta.messages  # The SDK imports this on first use.
        return AnthropicModel(model.id, provider=AnthropicProvider(anthropic_client=client))

    def _openai(self, model: Model) -> models.Model:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider

        client = AsyncOpenAI(
            base_url=model.endpoint.base_url,
            api_key=model.endpoint.api_key,
            http_client=self._http,
            max_retries=0,
        )
        provider = OpenAIProvider(openai_client=client)
        if model.endpoint.api == "openai-responses":
            _ = client.responses  # The SDK imports this on first use.
            return OpenAIResponsesModel(model.id, provider=provider)
        _ = client.chat.completions
        profile = OpenAIModelProfile(
            # Other servers know only the older name, max_tokens.
            openai_chat_supports_max_completion_tokens=model.endpoint.provider == "openai",
        )
        return OpenAIChatModel(model.id, provider=provider, profile=profile)


async def _history(system: str, messages: Sequence[Message]) -> list[ai.ModelMessage]:
    history: list[ai.ModelMessage] = []
    calls = {call.key: call for message in messages for call in message.calls}
    # Providers want a call's results first, and take pictures only from the user.
    results: list[ai.ModelRequestPart] = [ai.SystemPromptPart(system)]
    said: list[ai.UserContent] = []

    def close_request() -> None:
        texts = [item for item in said if isinstance(item, str)]
        content = "\n\n".join(texts) if len(texts) == len(said) else said.copy()
        history.append(ai.ModelRequest([*results, *([ai.UserPromptPart(content)] if said else [])]))
        results.clear()
        said.clear()

    for message in messages:
        if message.role == "assistant":
            if results or said:
                close_request()
            history.append(_response(message))
            continue
        if message.answers:
            call = calls[message.answers]
            results.append(ai.ToolReturnPart(call.name, message.text or "(no output)", call.id))
        elif message.text:
            said.append(message.text)
        for file in message.files:
            picture = await asyncio.to_thread(pictures.for_model, file.path)
            if picture is None:
                said.append(f"[The picture {file.path} is gone or damaged.]")
                continue
            if message.answers:
                said.append(f"[The picture from {calls[message.answers].name}:]")
            said.append(ai.BinaryContent(picture.data, media_type=picture.mime))
    close_request()
    return history


def _response(message: Message) -> ai.ModelResponse:
    parts: list[ai.ModelResponsePart] = [
        ai.ThinkingPart(t.text, id=t.id, signature=t.signature, provider_name=t.provider)
        for t in message.thoughts
    ]
    if message.text:
        parts.append(ai.TextPart(message.text))
    parts += [ai.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    provider = message.thoughts[0].provider if message.thoughts else None
    return ai.ModelResponse(parts, provider_name=provider)


def _answer(model: Model, response: ai.ModelResponse) -> Answer:
    usage, cost = response.usage, 0.0
    cut_off = response.finish_reason in ("length", "content_filter")
    if model.prices:
        cached = (usage.cache_read_tokens, usage.cache_write_tokens)
        cost = model.prices.of(usage.input_tokens, usage.output_tokens, *cached)
    elif model.has_list_price:
        with suppress(LookupError, AssertionError):
            cost = float(response.cost().total_price)
    return Answer(
        text="".join(part.content for part in response.parts if isinstance(part, ai.TextPart)),
        calls=[
            RawCall(call.tool_call_id, call.tool_name, call.args) for call in response.tool_calls
        ],
        thoughts=[
            Thought(text=p.content, id=p.id, signature=p.signature, provider=p.provider_name)
            for p in response.parts
            # The Responses API takes reasoning back only with item ids, which are not stored.
            if isinstance(p, ai.ThinkingPart) and model.endpoint.api != "openai-responses"
        ],
        cut_off=cut_off,
        finished=not cut_off and "finish_reason" in (response.provider_details or {}),
        spent=Spent(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, cost),
    )


def _explain(model: Model, error: ModelHTTPError) -> ModelError:
    body, status = error.body, error.status_code
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    said = f"{model.ref} answered {status}: {str(body or 'no reason given')[:300].rstrip('.')}."
    setting = f"models.providers.{model.endpoint.provider}"
    if status in (401, 403):
        return ModelError(
            f"{said} Check its API key ({setting}.apiKey, or the .env file).", "lasting"
        )
    if status == 404:
        return ModelError(f"{said} Check the model's name and {setting}.baseUrl.", "lasting")
    if _NO_TOOLS.search(said):
        return ModelError(said, "no_tools")
    if status != 429 and _TOO_LONG.search(said):
        return ModelError(f"{said} Lower its contextWindow in {setting}.models.", "too_long")
    if status in (408, 409, 429) or (status >= 500 and "image" not in said):
        return ModelError(said, "passing", error.retry_after)
    return ModelError(said, "rejected")
