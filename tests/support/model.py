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
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.support import model_rules, model_streams
from tests.support.model_steps import Broken, Call, CutOff, Ends, Fail, Raw, Think, call
from tests.support.programs import free_port

__all__ = ["Broken", "Call", "CutOff", "Ends", "Fail", "Raw", "ScriptedModel", "Think", "call"]

# Messages in a row are sent as one, so a block can also follow an earlier message's words.
_SITUATION = re.compile(r"^\[Situation:\n(.*?)\](?:\n\n|\Z)", re.S | re.M)


@dataclass
class Seen:
    """One message in any API's request."""

    role: str
    text: str = ""
    images: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    answers: str | None = None


class ModelRequest:
    def __init__(self, body, headers, read, kind=None):
        self.kind = kind
        """The provider that the server stands in for, if any."""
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
    """A step is text, a Call, a Think, a list of those, another step, or a function giving one."""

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

    def acting_as(self, kind, model, api="openai-completions"):
        """The config of an address where the server answers, and refuses, as that provider does."""
        address = f"http://127.0.0.1:{self.port}/as/{kind}/v1"
        return self.provider(api, id=model) | {"baseUrl": address, "apiKey": f"key-of-{kind}"}

    async def __aenter__(self):
        app = web.Application(client_max_size=50_000_000)
        for path in _APIS:
            app.router.add_post(path, self._answer)
            app.router.add_post(f"/as/{{kind}}{path}", self._answer)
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
            elif owed and not (message.role == "assistant" and "input" in request.body):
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
        return model_rules.fault(request)

    async def _answer(self, http):
        read, write = _APIS[http.path[http.path.index("/v1/") :]]
        request = ModelRequest(await http.json(), http.headers, read, http.match_info.get("kind"))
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
            return web.json_response(step.body or error, status=step.status, headers=step.headers)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        if isinstance(step, Raw):
            with suppress(ConnectionError):
                for piece in step.pieces:
                    await response.write(piece.encode())
                    await asyncio.sleep(step.pause)
            return response
        broken, reason = isinstance(step, Broken), model_streams.USUAL
        if isinstance(step, CutOff | Ends):
            step, reason = step.reply, step.reason if isinstance(step, Ends) else "length"
        parts = [step.text] if broken else step if isinstance(step, list) else [step]
        events = list(write(request, parts, reason))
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
    if item.get("type") == "reasoning":
        return []
    if item.get("type") == "function_call":
        return [Seen("assistant", calls=[Call(item["name"], item["arguments"], item["call_id"])])]
    if item.get("type") == "function_call_output":
        return [Seen("tool", item["output"], answers=item["call_id"])]
    content = item["content"]
    urls = [p["image_url"] for p in content if "image_url" in p] if type(content) is list else []
    images = [base64.b64decode(url.partition(",")[2]) for url in urls]
    return [Seen(item["role"], _text(content), images)]


_APIS = {
    "/v1/chat/completions": (_from_openai, model_streams.chat),
    "/v1/messages": (_from_anthropic, model_streams.messages),
    "/v1/responses": (_from_responses, model_streams.responses),
}
