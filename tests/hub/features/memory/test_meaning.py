from types import SimpleNamespace

import pytest
from aiohttp import web

from tests.support.callers import person, uses, write
from tests.support.programs import PATIENCE, eventually, free_port

TOPICS = [("car", "vehicle", "汽车"), ("doctor", "physician"), ("filler",)]


@pytest.fixture
async def endpoint():
    """Embeds by topic, within OpenAI's rules, and answers out of order as its indexes allow."""
    port = free_port()
    state = SimpleNamespace(url=f"http://127.0.0.1:{port}/v1", texts=[], status=200, padding=0)

    async def embed(request):
        texts = (await request.json())["input"]
        if request.headers.get("Authorization") != "Bearer embedding-key":
            return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)
        assert 0 < len(texts) <= 2048 and all(texts)
        state.texts += texts
        rows = [
            [float(any(word in text for word in topic)) for topic in TOPICS] + [0] * state.padding
            for text in texts
        ]
        data = [{"index": index, "embedding": row} for index, row in enumerate(rows)]
        return web.json_response({"data": data[::-1]}, status=state.status)

    app = web.Application()
    app.router.add_post("/v1/embeddings", embed)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    yield state
    await runner.cleanup()


@pytest.fixture
async def hub(start_hub, endpoint, monkeypatch):
    monkeypatch.setattr("hub.features.memory.search._PATIENCE", PATIENCE)
    hub = await start_hub(
        models={"providers": {"near": {"baseUrl": endpoint.url, "apiKey": "embedding-key"}}},
        agents={"defaults": {"memorySearch": {"model": "near/embedder"}}},
        tools={"alsoAllow": ["group:memory"]},
    )
    filler = "".join(f"- filler {number}\n" for number in range(70))
    write(hub.workspace / "MEMORY.md", f"- The car is in bay 12\n{filler}- Our doctor is Osei\n")
    return hub


async def snippets(hub, query):
    async def complete():
        reply = await hub.call("memory_search", query=query)
        return "not yet embedded" not in reply.text and reply

    return [result["snippet"] for result in (await eventually(complete)).details["results"]]


async def test_finds_notes_by_meaning_as_well_as_by_words(hub):
    assert await snippets(hub, "vehicle") == ["- The car is in bay 12"]
    assert await snippets(hub, "汽车") == ["- The car is in bay 12"]
    assert await snippets(hub, "Osei") == ["- Our doctor is Osei"]
    assert await snippets(hub, "physician Osei bay") == [
        "- Our doctor is Osei",
        "- The car is in bay 12",
    ]


async def test_a_note_is_embedded_once_and_forgotten_with_its_line(hub, endpoint):
    await snippets(hub, "vehicle")
    await hub.restart()
    endpoint.texts.clear()

    await hub.call("memory_save", replaces="bay 12", text="The car was sold")

    assert await snippets(hub, "vehicle") == ["- The car was sold"]
    assert set(endpoint.texts) == {"vehicle", "- The car was sold"}


async def test_meaning_does_not_reach_private_notes_for_others(hub):
    await hub.call("memory_save", text="The car needs fuel", shared=True)
    assert len(await snippets(hub, "vehicle")) == 2

    outcome = await uses(hub, person("kim"), "memory_search", query="vehicle")

    assert [hit["snippet"] for hit in outcome.result.details["results"]] == ["- The car needs fuel"]


async def test_another_model_behind_the_same_name_is_noticed(hub, endpoint):
    await snippets(hub, "vehicle")
    endpoint.padding = 5

    assert await eventually(lambda: snippets(hub, "vehicle")) == ["- The car is in bay 12"]


async def test_a_failing_endpoint_leaves_the_search_by_words(hub, endpoint):
    endpoint.status = 429
    limited = await hub.call("memory_search", query="car")
    # Without its own key, another address must not get the provider's.
    remote = {"provider": "near", "model": "embedder", "remote": {"baseUrl": endpoint.url}}
    hub.configure(agents={"defaults": {"memorySearch": remote}})
    keyless = await hub.call("memory_search", query="car")
    hub.configure(agents={"defaults": {"memorySearch": {"provider": "naer", "remote": None}}})
    misspelt = await hub.call("memory_search", query="car")

    for reply, why in ((limited, "HTTP 429"), (keyless, "HTTP 401"), (misspelt, 'mean "near"')):
        assert "bay 12" in reply.text and "memorySearch" in reply.text and why in reply.text
