from pathlib import Path

import json5

from hub.core.config.loading import load
from tests.support.model import call
from tests.support.programs import free_port

EXAMPLE = Path(__file__).parents[4] / "config" / "home-assistant.json5"
ASSIST = {"Authorization": "Bearer assist-token"}


def test_the_example_config_loads(tmp_path):
    env = tmp_path / ".env"
    env.write_text("HA_TOKEN=abc\nHA_MQTT_PASSWORD=def\nASSIST_TOKEN=ghi\n")
    loaded = load(EXAMPLE, env)
    assert loaded.config.home_assistant.assist.token == "ghi" and not loaded.warnings


async def test_assists_token_is_bound_to_one_agent_and_is_no_owner(start_hub, model):
    assist = json5.loads(EXAMPLE.read_text())["homeAssistant"]["assist"]
    home = {"url": f"http://127.0.0.1:{free_port()}", "token": "unused"}
    hub = await start_hub(
        agents={"entries": {"main": {}, "voice": {"workspace": "voice"}}},
        braveSearch={"apiKey": "unused"},
        homeAssistant=home | {"assist": assist | {"token": "assist-token", "agent": "voice"}},
    )
    model.script(call("exec", command="ls"), lambda request: request.last_result)
    question = {
        "model": "nodehub/main",
        "user": "1",
        "messages": [{"role": "user", "content": "Hi"}],
    }

    answer = await hub.http.post("/v1/chat/completions", json=question, headers=ASSIST)

    assert "exec is not allowed" in answer.text
    assert set(model.requests[0].tools) == {"home_states", "home_call", "search", "session_status"}
    assert [session.agent for session in hub.core.sessions.recent()] == ["voice"]
    assert (await hub.http.get("/approvals", headers=ASSIST)).status_code == 403


async def test_home_tools_say_what_is_missing(start_hub, model):
    hub = await start_hub()
    model.script("Hi")
    await hub.chat("Hi")
    assert not {"home_states", "home_call", "mqtt_publish"} & set(model.requests[0].tools)
    assert "Set homeAssistant.url" in (await hub.call("home_states")).text

    hub.configure(homeAssistant={"url": f"http://127.0.0.1:{free_port()}/", "token": "unused"})

    assert "does not answer at" in (await hub.call("home_call", service="light.turn_on")).text
