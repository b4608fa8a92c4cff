"""A scripted model behind OpenAI's and Anthropic's APIs, as strict as the real ones.

model.script(call("exec", command="ls"), lambda request: f"Found {request.last_result}")
"""

import asyncio
import base64
import inspect
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.programs import free_port

_ids = itertools.count(1)
# Messages in a row are sent as one, so a block can also follow an earlier message's words.
_SITUATION = re.compile(r"^<situation>\n(.*?)\n</situation>(?:\n\n|\Z)", re.S | re.M)


@dataclass
class Call:
    name: str
    arguments: str
    id: str = field(default_factory=lambda: f"call_{next(_ids)}")


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class CutOff:
    """A reply that ends at the length limit."""

    reply: object


@dataclass
class Broken:
    """A reply whose connection drops after this text."""

    text: str


@dataclass
class Seen:
    """One message in any API's request."""

    role: str
    text: str = ""
    images: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    answers: str | None = None


class ModelRequest:
    def __init__(self, body, headers, read):
        self.body, self.headers, self.model = body, headers, body["model"]
        self.tools = [tool.get("function", tool)["name"] for tool in body.get("tools", [])]
        self.messages = [Seen("system", _text(body["system"]))] if "system" in body else []
        for message in body.get("messages") or body["input"]:
            self.messages += read(message)

    def texts(self, role):
        texts = [message.text for message in self.messages if message.role == role]
        return [_SITUATION.sub("", text) for text in texts] if role == "user" else texts

    @property
    def situation(self):
        """The hub's latest note about the moment of a message, or "" if there is none."""
        said = (message.text for message in self.messages if message.role == "user")
        return ["", *(note for text in said for note in _SITUATION.findall(text))][-1]

    @property
    def system(self):
        return "\n".join(self.texts("system"))

    @property
    def question(self):
        """The person's latest words."""
        return [text for text in self.texts("user") if not text.startswith("[The picture")][-1]

    @property
    def results(self):
        return self.texts("tool")

    @property
    def last_result(self):
        return self.results[-1]

    @property
    def follows_result(self):
        """Whether a tool has answered since the model last spoke."""
        since = itertools.takewhile(lambda m: m.role != "assistant", reversed(self.messages))
        return any(message.role == "tool" for message in since)

    @property
    def images(self):
        return [image for message in self.messages for image in message.images]

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def tokens(self):
        """As a usual tokenizer would count: about 3.5 bytes each, and 1,000 for a picture."""
        calls = [call.arguments for message in self.messages for call in message.calls]
        tools = json.dumps(self.body.get("tools", []), separators=(",", ":"))
        size = len("".join([self.text, tools, *calls]).encode())
        return int(size / 3.5) + 4 * len(self.messages) + 1000 * len(self.images)


class ScriptedModel:
    """A step is text, a Call, a list of those, Fail, CutOff, Broken, or a function giving one."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.requests = []
        self.refused = []
        self.default = "OK"
        """The step for when the script has run out."""
        self.window = None
        self.largest_image = 5_000_000
        self._steps = deque()

    def script(self, *steps):
        self._steps.extend(steps)

    def provider(self, api="openai-completions", **entry):
        model = {"id": "scripted", "contextWindow": 100_000, "input": ["text", "image"], **entry}
        return {"baseUrl": self.url, "apiKey": "none", "api": api, "models": [model]}

    async def __aenter__(self):
        app = web.Application(client_max_size=50_000_000)
        for path in _APIS:
            app.router.add_post(path, self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def _fault(self, request):
        owed, used = [], set()
        for message in request.messages:
            if message.role == "tool":
                if message.answers not in owed:
                    return f"result {message.answers} answers no call"
                owed.remove(message.answers)
            elif owed:
                return f"calls {owed} have no result"
            elif message.role != "system" and not (message.text or message.calls or message.images):
                return "a message is empty"
            for made in message.calls:
                if made.id in used or not isinstance(json.loads(made.arguments), dict):
                    return f"call {made.id} is repeated or malformed"
                used.add(made.id)
                owed.append(made.id)
        spoken = [message.role for message in request.messages if message.role != "system"]
        if owed or spoken[0] != "user" or spoken[-1] == "assistant":
            return "the conversation must begin with the user and end with a question or result"
        if any(len(image) > self.largest_image for image in request.images):
            return "image exceeds the size limit"
        if self.window and request.tokens > self.window:
            return f"maximum context length is {self.window} tokens, got {request.tokens}"
        return None

    async def _answer(self, http):
        read, write = _APIS[http.path]
        request = ModelRequest(await http.json(), http.headers, read)
        if fault := self._fault(request):
            self.refused.append(fault)
            step = Fail(400, fault)
        else:
            self.requests.append(request)
            step = self._steps.popleft() if self._steps else self.default
        if callable(step):
            step = step(request)
            step = await step if inspect.isawaitable(step) else step
        if isinstance(step, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": step.message}}
            return web.json_response(error, status=step.status, headers=step.headers)
        cut_off, broken = isinstance(step, CutOff), isinstance(step, Broken)
        step = step.reply if cut_off else step.text if broken else step
        parts = step if isinstance(step, list) else [step]
        events = list(write(request, parts, cut_off))
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        await response.write("".join(events[:-3] if broken else events).encode())
        if broken:
            await asyncio.sleep(0.05)
            http.transport.abort()
        return response


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or [] if "text" in part)


def _from_openai(message):
    content = message.get("content")
    urls = (
        [p["image_url"]["url"] for p in content if "image_url" in p]
        if type(content) is list
        else []
    )
    calls = [
        Call(made["function"]["name"], made["function"]["arguments"], made["id"])
        for made in message.get("tool_calls", [])
    ]
    images = [base64.b64decode(url.partition(",")[2]) for url in urls]
    return [Seen(message["role"], _text(content), images, calls, message.get("tool_call_id"))]


def _from_anthropic(message):
    content = message["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    of = lambda kind: [block for block in blocks if block["type"] == kind]  # noqa: E731
    results = [
        Seen("tool", _text(b["content"]), answers=b["tool_use_id"]) for b in of("tool_result")
    ]
    images = [base64.b64decode(block["source"]["data"]) for block in of("image")]
    calls = [Call(b["name"], json.dumps(b["input"]), b["id"]) for b in of("tool_use")]
    rest = [Seen(message["role"], _text(blocks), images, calls)]
    return results + (rest if len(results) < len(blocks) else [])


def _from_responses(item):
    if item.get("type") == "function_call":
        return [Seen("assistant", calls=[Call(item["name"], item["arguments"], item["call_id"])])]
    if item.get("type") == "function_call_output":
        return [Seen("tool", item["output"], answers=item["call_id"])]
    return [Seen(item["role"], _text(item["content"]))]


def _halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def _openai(request, parts, cut_off):
    def chunk(delta=None, finish=None, **more):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": request.model}
        return f"data: {json.dumps({**head, 'choices': choices, **more})}\n\n"

    yield chunk({"role": "assistant"})
    for index, part in enumerate(parts):
        if isinstance(part, str):
            yield from (chunk({"content": half}) for half in _halves(part))
            continue
        start = {"index": index, "id": part.id, "type": "function"}
        yield chunk({"tool_calls": [{**start, "function": {"name": part.name, "arguments": ""}}]})
        for half in _halves(part.arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    calls = any(isinstance(part, Call) for part in parts)
    yield chunk({}, "length" if cut_off else "tool_calls" if calls else "stop")
    asked = request.tokens
    yield chunk(usage={"prompt_tokens": asked, "completion_tokens": 10, "total_tokens": asked + 10})
    yield "data: [DONE]\n\n"


def _anthropic(request, parts, cut_off):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    usage = {"input_tokens": request.tokens, "output_tokens": 0}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield event("message_start", message={**message, "model": request.model})
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block = {"type": "text", "text": ""}
            deltas = [{"type": "text_delta", "text": half} for half in _halves(part)]
        else:
            block = {"type": "tool_use", "id": part.id, "name": part.name, "input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": h} for h in _halves(part.arguments)
            ]
        yield event("content_block_start", index=index, content_block=block)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield event("content_block_stop", index=index)
    calls = any(isinstance(part, Call) for part in parts)
    reason = "max_tokens" if cut_off else "tool_use" if calls else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 10})
    yield event("message_stop")


def _responses(request, parts, _):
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
        item = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": ""}
        yield event("output_item.added", output_index=index, item={**item, "id": place["item_id"]})
        yield event("function_call_arguments.delta", **place, delta=part.arguments)
    usage = {
        "input_tokens": request.tokens,
        "output_tokens": 10,
        "total_tokens": request.tokens + 10,
    }
    yield event("completed", response={**head, "status": "completed", "usage": usage})


_APIS = {
    "/v1/chat/completions": (_from_openai, _openai),
    "/v1/messages": (_from_anthropic, _anthropic),
    "/v1/responses": (_from_responses, _responses),
}
