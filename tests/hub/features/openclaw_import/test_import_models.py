import json

import pytest

from hub.core.config.loading import load
from hub.core.home import Home
from hub.core.providers.endpoint import resolve
from hub.features.openclaw_import.importing import bring_over
from tests.support.local_servers import Hosted


@pytest.fixture
def imported(tmp_path):
    def run(config, env="", home=None):
        home, theirs = home or Home(tmp_path / "imported"), tmp_path / "openclaw"
        theirs.mkdir()
        (theirs / "openclaw.json").write_text(json.dumps(config))
        (theirs / ".env").write_text(env)
        run.report = bring_over(theirs, home, home.config, dry_run=False)
        run.text = home.config.read_text()
        return load(home.config, home.env)

    return run


def test_models_come_over_with_their_addresses_windows_and_keys(imported):
    refs = ["moonshot/kimi-k3", "zai/glm-5.2", "groq/a/b", "kimi/k3", "cerebras/a", "ollama/qwen3"]
    qwen = {"id": "qwen3", "contextWindow": 262_144, "params": {"num_ctx": 16_384}}
    gemini = "https://generativelanguage.googleapis.com/v1beta"
    providers = {
        "ollama": {"baseUrl": "http://box:11434", "api": "ollama", "models": [qwen]},
        "google": {"baseUrl": gemini, "api": "google-generative-ai", "apiKey": "MY_GEMINI_KEY"},
    }
    defaults = {
        "model": {"primary": "Flash", "fallbacks": refs},
        "models": {"google/gemini-3.8-flash": {"alias": "flash"}},
    }

    loaded = imported(
        {"models": {"providers": providers}, "agents": {"defaults": defaults}},
        "MY_GEMINI_KEY=g\nKIMI_API_KEY=k\nCEREBRAS_API_KEY=c\nZ_AI_API_KEY=z",
    )

    def reached(name):
        endpoint = resolve(loaded.config.models, loaded.env, name)
        return endpoint.base_url, endpoint.api_key

    assert loaded.config.agent().settings.model.refs == ("google/gemini-3.8-flash", *refs)
    assert reached("google") == (f"{gemini}/openai", "g")
    assert reached("kimi") == ("https://api.kimi.com/coding", "k")
    assert reached("cerebras") == ("https://api.cerebras.ai/v1", "c")
    assert reached("moonshot")[0] == "https://api.moonshot.ai/v1"
    ollama = loaded.config.models.providers["ollama"]
    assert (ollama.api, ollama.models[0].context_window) == ("ollama", 16_384)
    assert "set GROQ_API_KEY" in str(imported.report.next_steps)


def search(**more):
    return {"agents": {"defaults": {"memorySearch": {"model": "openai/embed", **more}}}}


@pytest.mark.parametrize(
    "config",
    [
        search(enabled=False),
        search(remote={"baseUrl": "box:8080"}),
        search() | {"memory": {"search": {"enabled": False}}},
        search() | {"plugins": {"slots": {"memory": "none"}}},
        search() | {"plugins": {"entries": {"memory-core": {"enabled": False}}}},
        {
            "agents": search()["agents"]
            | {"list": [{"id": "a", "memorySearch": {"enabled": False}}]}
        },
    ],
)
def test_search_by_meaning_stays_off(imported, config):
    assert imported(config).config.agent().settings.memory_search.enabled is False


async def test_no_note_leaves_while_search_by_meaning_is_off(start_hub, local_server, imported):
    server, hub = await local_server(Hosted, row={}), await start_hub()
    imported(search(enabled=False, remote={"baseUrl": server.url}), home=hub.home)
    (hub.home.root / "workspace/MEMORY.md").write_text("The spare key is under the pot.")

    assert "under the pot" in (await hub.call("memory_search", query="spare key")).text
    assert server.asked == []


@pytest.mark.parametrize(
    ("config", "tool"),
    [
        ({"plugins": {"entries": {"browser": {"enabled": False}}}}, "browser"),
        ({"plugins": {"deny": ["canvas"]}}, "canvas"),
        ({"canvasHost": {"enabled": False}}, "canvas"),
    ],
)
def test_a_tool_that_was_switched_off_is_denied(imported, config, tool):
    assert imported(config).config.tools.deny == (tool,)


def test_tokens_from_the_environment_keep_their_bots(imported):
    channels = {
        "telegram": {"allowFrom": ["1"]},
        "discord": {"accounts": {"default": {"allowFrom": ["2"]}, "work": {"token": "own"}}},
    }
    names = ["TELEGRAM_BOT", "DISCORD_BOT", "SLACK_BOT", "SLACK_APP", "OPENCLAW_GATEWAY"]
    env = "".join(f"{name}_TOKEN=secret-of-{name}\n" for name in names)

    config = imported({"channels": channels}, env).config

    active = config.channels.active
    assert active["telegram"].bot_token == "secret-of-TELEGRAM_BOT"
    assert active["telegram"].allow_from == ("1",)
    assert active["discord"].token == "secret-of-DISCORD_BOT"
    assert active["discord/work"].token == "own"
    assert active["slack"].app_token == "secret-of-SLACK_APP"
    assert config.gateway.auth.token == "secret-of-OPENCLAW_GATEWAY"
    assert "secret-of" not in imported.text
