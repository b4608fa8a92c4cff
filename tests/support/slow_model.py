"""A model that streams as llama.cpp does, one chunk at a time when the test says so."""

import asyncio
import json

from aiohttp import web

from tests.support.programs import free_port


class SlowModel:
    def __init__(self):
        self._port = free_port()
        self._chunks = asyncio.Queue()

    def config(self, name="slow"):
        provider = {
            "baseUrl": f"http://127.0.0.1:{self._port}/v1",
            "apiKey": "none",
            "models": [{"id": name, "contextWindow": 100_000}],
        }
        return {
            "models": {"providers": {"slow": provider}},
            "agents": {"defaults": {"model": f"slow/{name}"}},
        }

    def reads(self, percent):
        progress = {"total": 100, "cache": 0, "processed": percent, "time_ms": 1}
        self._send({"role": "assistant", "content": None}, prompt_progress=progress)

    def thinks(self, text):
        self._send({"reasoning_content": text})

    def writes(self, *pieces):
        for piece in pieces:
            self._send({"content": piece})

    def ends(self):
        self._send({}, "stop")
        self._chunks.put_nowait(None)

    def _send(self, delta, finish=None, **more):
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "slow"}
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        self._chunks.put_nowait({**head, "choices": choices, **more})

    async def _answer(self, request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        while chunk := await self._chunks.get():
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
