"""Servers that describe their models as their own docs say. The scripted model does the chatting.

server = await local_server(Ollama, window=8192)
"""

import json
from collections import deque
from contextlib import AsyncExitStack

import aiohttp
import pytest
from aiohttp import web

from tests.support.programs import free_port

TRAINED = 131_072


class Server:
    name = "small"

    def __init__(self, model, window=8192, vision=False, **settings):
        self.model, self.window, self.vision = model, window, vision
        self.port = free_port()
        self.root = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.root}/v1"
        self.loaded = False
        self.asked = []
        vars(self).update(settings)

    async def __aenter__(self):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", "/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _serve(self, request):
        self.asked.append(request.path)
        body = await request.json() if request.can_read_body else {}
        if request.path == "/v1/chat/completions":
            self.loaded = True
            url = f"{self.model.url}/chat/completions"
            async with aiohttp.request("POST", url, json=body) as reply:
                data = await reply.read()
                return web.Response(status=reply.status, body=data, content_type=reply.content_type)
        answer = self.answer(request.path, body)
        if answer is None:
            raise web.HTTPNotFound
        return answer if isinstance(answer, web.Response) else web.json_response(answer)

    def listing(self, owner, **more):
        return {"object": "list", "data": [{"id": self.name, "owned_by": owner, **more}]}


class Hosted(Server):
    """Lists one model with the fields in `row`."""

    def answer(self, path, body):
        return {"/v1/models": self.listing("someone", **self.row)}.get(path)


class Vllm(Server):
    def answer(self, path, body):
        return {"/v1/models": self.listing("vllm", max_model_len=self.window)}.get(path)


class LlamaCpp(Server):
    template_has_calls = True

    def answer(self, path, body):
        return {
            "/v1/models": self.listing("llamacpp", meta={"n_ctx_train": TRAINED}),
            "/props": {
                "default_generation_settings": {"n_ctx": self.window},
                "modalities": {"vision": self.vision},
                "chat_template_caps": {"supports_tool_calls": self.template_has_calls},
            },
        }.get(path)


class LmStudio(Server):
    """Loads a model at its first request."""

    def answer(self, path, body):
        instance = {"id": self.name, "config": {"context_length": self.window}}
        chat = {
            "type": "llm",
            "key": self.name,
            "loaded_instances": [instance] if self.loaded else [],
            "max_context_length": TRAINED,
            "capabilities": {"vision": self.vision, "trained_for_tool_use": True},
        }
        embedding = {"type": "embedding", "key": "embed", "loaded_instances": []}
        return {
            "/v1/models": self.listing("organization_owner"),
            "/api/v1/models": {"models": [embedding, chat]},
        }.get(path, {"error": f"Unexpected endpoint or method. (GET {path})"})


class Ollama(Server):
    """Each of `replies` is the lines of one answer to /api/chat, or a response."""

    name = "small:latest"

    def __init__(self, *args, **settings):
        super().__init__(*args, **settings)
        self.chats, self.replies = [], deque()

    def answer(self, path, body):
        if path == "/api/chat":
            return self._chat(body)
        self.loaded |= path == "/api/generate"
        running = [{"name": self.name, "context_length": self.window}] if self.loaded else []
        return {
            "/v1/models": self.listing("library"),
            "/api/tags": {"models": [{"name": self.name}]},
            "/api/generate": {"done": True, "done_reason": "load"},
            "/api/ps": {"models": running},
            "/api/show": {
                "capabilities": ["completion", "tools", *["vision"] * self.vision],
                "model_info": {"general.architecture": "llama", "llama.context_length": TRAINED},
            },
        }.get(path)

    def _chat(self, body):
        for message in body["messages"]:
            arguments = [call["function"]["arguments"] for call in message.get("tool_calls", [])]
            if type(message["content"]) is not str or any(type(a) is not dict for a in arguments):
                return web.json_response({"error": "json: cannot unmarshal"}, status=400)
        self.chats.append(body)
        reply = self.replies.popleft()
        if isinstance(reply, web.Response):
            return reply
        lines = (json.dumps({"model": body["model"], **line}, ensure_ascii=False) for line in reply)
        return web.Response(text="\n".join(lines) + "\n", content_type="application/x-ndjson")


@pytest.fixture
async def local_server(model):
    async with AsyncExitStack() as stack:

        async def start(kind, **settings):
            return await stack.enter_async_context(kind(model, **settings))

        yield start
