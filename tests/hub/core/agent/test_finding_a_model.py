import pytest
from aiohttp import web

from tests.support.programs import free_port

NO_MODEL = {"models": None, "agents": None}


@pytest.fixture(autouse=True)
def no_ollama(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")


async def test_with_no_model_the_hub_says_how_to_add_one_and_the_rest_works(start_hub):
    hub = await start_hub(**NO_MODEL)

    reply = await hub.chat("hello")

    assert all(word in reply for word in ("ANTHROPIC_API_KEY", "Ollama", str(hub.home.env)))
    assert "42" in await hub.chat("/run echo 42")
    assert "none yet" in await hub.chat("/status")


@pytest.mark.parametrize(
    ("vendor", "header", "name"),
    [("ANTHROPIC", "x-api-key", "claude"), ("OPENAI", "authorization", "gpt")],
)
async def test_a_key_added_to_the_env_file_is_used_at_once(start_hub, model, vendor, header, name):
    hub = await start_hub(**NO_MODEL)
    hub.home.env.write_text(f"{vendor}_API_KEY=sk-test-key\n{vendor}_BASE_URL={model.url}\n")

    assert await hub.chat("hello") == "OK"
    assert model.requests[0].model.startswith(name)
    assert model.requests[0].headers[header].endswith("sk-test-key")


async def test_a_local_ollama_is_found_and_its_real_window_respected(start_hub, model, monkeypatch):
    able = {
        "embed:latest": ["embedding"],
        "chat:1b": ["completion"],
        "big:8b": ["completion", "tools"],
    }
    loaded = []

    async def api(request):
        body = await request.json() if request.can_read_body else {}
        if request.match_info["what"] == "generate":
            loaded.append({"name": body["model"], "context_length": 1024})
        replies = {
            "tags": {"models": [{"name": name} for name in able]},
            "show": {"capabilities": able.get(body.get("model"))},
            "ps": {"models": loaded},
        }
        return web.json_response(replies.get(request.match_info["what"], {}))

    app, port = web.Application(), free_port()
    app.router.add_route("*", "/api/{what}", api)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{port}")
    try:
        hub = await start_hub(**NO_MODEL)
        hub.configure(agents={"defaults": {"toolSelection": "all"}})
        reply = await hub.chat("hello")
    finally:
        await runner.cleanup()

    assert "ollama/big:8b is too small: it holds 1024" in reply
    assert "OLLAMA_CONTEXT_LENGTH" in reply
